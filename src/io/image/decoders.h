#pragma once

#include "io/file/signatures.h"
#include "io/image/raster.h"

/// One function for each format. Each decodes a whole file, or throws: none returns a part.
namespace texelnet::io {

Raster decode_png(std::string_view bytes);
Raster decode_jpeg(std::string_view bytes);
Raster decode_pnm(std::string_view bytes);
Raster decode_bmp(std::string_view bytes);
Raster decode_gif(std::string_view bytes);
Raster decode_webp(std::string_view bytes);
Raster decode_jpeg2000(std::string_view bytes);
Raster decode_tiff(std::string_view bytes);  ///< its first directory

/// HEIC and AVIF need libheif, which is loaded on first use. A file may hold several images.
Raster decode_heif(std::string_view bytes, Index image);
std::vector<Index> heif_pixels(std::string_view bytes);

/// The pixels of a file of one image, from its header; 0 if that cannot be read.
Index header_pixels(const Path& path);
Index pnm_pixels(std::string_view start);

/// Throws unless it is one of these formats, TIFF or PDF.
void require_page_format(const Signature& signature);

/// Throws if a file that counts as one page has more, since the others would be lost.
void require_one_frame(Index frames);

}  // namespace texelnet::io
