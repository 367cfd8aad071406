#pragma once

#include <vector>

#include "core/matrix.h"
#include "io/file/folders.h"

namespace texelnet::io {

/// By the extension.
bool is_image_name(const Path& path);

/// A file as it is; of a folder, the images in it, sorted. A folder with none is an error.
std::vector<Path> list_images(const Path& path);

/// A file as it is; of a folder, all that is an image or a PDF by its name or its first bytes,
/// whether or not it can be read. A folder with none is an error.
Listing list_pages(const Path& path);

struct ImagePair {
  Path image, truth;
};

/// Two files, or each image of a folder with its truth in another. Names match whatever their
/// extension and letter case. A truth's name may end in "_gt", and then both folders may be one.
std::vector<ImagePair> pair_images(const Path& images, const Path& truths);

/// Both images in grey. They must have one size.
std::pair<GreyImage, GreyImage> read_pair(const ImagePair& pair);

}  // namespace texelnet::io
