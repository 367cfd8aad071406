#include "io/image/image_folders.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "core/error.h"
#include "core/strings.h"
#include "io/file/signatures.h"
#include "io/image/image.h"

namespace texelnet::io {
namespace {

constexpr const char* no_images = "the folder holds no images";

/// A page that cannot be read counts too, so that it fails by name and does not vanish.
bool is_page_file(const Path& path) {
  static const std::set<std::string> unread{".arw", ".cr2", ".cr3", ".dcx", ".djv", ".djvu",
                                            ".dng", ".exr", ".jxl", ".nef", ".orf", ".oxps",
                                            ".pcx", ".raf", ".rw2", ".tga", ".xcf", ".xps"};
  static const std::set<std::string> copies{".bak", ".old", ".orig", ".thm", ".tmp"};
  const std::string ending = extension(path);
  if (is_image_name(path) || ending == ".pdf" || unread.contains(ending)) return true;
  return !copies.contains(ending) && !ending.ends_with('~') && is_regular_file(path) &&
         signature_of(read_start(path, signature_bytes)).is_page;
}

std::multimap<std::string, Path> by_name(const Path& path) {
  std::multimap<std::string, Path> images;
  for (const Path& image : list_images(path))
    images.emplace(lower_case(image.stem().string()), image);
  return images;
}

}  // namespace

bool is_image_name(const Path& path) {
  static const std::set<std::string> known{".avif", ".bmp", ".dib",  ".gif", ".heic", ".heif",
                                           ".hif",  ".j2k", ".jfif", ".jp2", ".jpe",  ".jpeg",
                                           ".jpf",  ".jpg", ".jpx",  ".pam", ".pbm",  ".pgm",
                                           ".png",  ".pnm", ".ppm",  ".tif", ".tiff", ".webp"};
  return known.contains(extension(path));
}

std::vector<Path> list_images(const Path& path) {
  if (!is_directory(path)) return {path};
  std::vector<Path> files = list_folder(path, is_image_name).files;
  if (files.empty()) throw FileError(path, no_images);
  std::ranges::sort(files);
  return files;
}

Listing list_pages(const Path& path) {
  if (!is_directory(path)) return {{path}};
  Listing listing = list_folder(path, is_page_file);
  if (listing.files.empty()) {
    throw FileError(path, fmt::format("{}{}", no_images,
                                      listing.folders.empty() ? "" : "; subfolders are not read"));
  }
  return listing;
}

std::vector<ImagePair> pair_images(const Path& images, const Path& truths) {
  if (!is_directory(truths)) {
    if (!is_directory(images)) return {{images, truths}};
    throw FileError(truths, fmt::format("must be a folder, as {} is", images.string()));
  }
  const auto all_images = by_name(images);
  const auto all_truths = by_name(truths);
  const bool one_folder = is_directory(images) && equivalent(images, truths);

  std::vector<ImagePair> pairs;
  for (const auto& [name, image] : all_images) {
    if (name.ends_with("_gt") && all_images.contains(name.substr(0, name.size() - 3))) continue;
    const std::string wanted =
        one_folder || all_truths.contains(name + "_gt") ? name + "_gt" : name;
    if (all_truths.count(wanted) != 1) {
      throw FileError(image,
                      fmt::format("{} holds {} image named {}", truths.string(),
                                  all_truths.contains(wanted) ? "more than one" : "no", wanted));
    }
    pairs.push_back({image, all_truths.find(wanted)->second});
  }
  return pairs;
}

std::pair<GreyImage, GreyImage> read_pair(const ImagePair& pair) {
  GreyImage image = read_page(pair.image).grey;
  GreyImage truth = read_page(pair.truth).grey;
  if (image.rows() != truth.rows() || image.columns() != truth.columns()) {
    throw FileError(pair.image,
                    fmt::format("is {} x {} pixels, but {} is {} x {}", image.columns(),
                                image.rows(), pair.truth.string(), truth.columns(), truth.rows()));
  }
  return {std::move(image), std::move(truth)};
}

}  // namespace texelnet::io
