#pragma once

#include "core/matrix.h"
#include "io/file/files.h"
#include "io/image/luma.h"

namespace texelnet::io {

/// Larger images are refused before they are decoded.
constexpr Index max_pixels = 400'000'000;

/// Dots an inch; 0 where the file does not say.
struct Resolution {
  int x = 0, y = 0;
  bool operator==(const Resolution&) const = default;
};

/// Upright, and laid over white.
struct Page {
  GreyImage grey;  ///< BT.601 luma
  Resolution resolution;
  ColourImage colour;  ///< empty unless colours are kept, and the file has some
};

constexpr unsigned over_white(unsigned value, unsigned alpha) {
  return 255 - ((255 - value) * alpha + 127) / 255;
}

enum class Colours { dropped, kept };

/// The file's only page. io/image/document.h reads those that have several.
Page read_page(const Path& path, Colours colours = Colours::dropped);

/// The first page of any format but PDF. An image that is cut off or damaged is an error.
Page decode_page(std::string_view bytes, Colours colours = Colours::dropped);

ColourImage read_colour(const Path& path);

void require_within_limit(Index width, Index height);

ColourImage coloured(GreyView grey);

/// A bit for each pixel, set for tones below 128, the first in a byte's highest. Rows are padded to
/// a multiple of `row_bytes`.
GreyImage packed_bits(GreyView mask, Index row_bytes);

bool is_jpeg_name(const Path& path);

/// Throws `UsageError` unless the extension names a format that the functions below write.
void require_image_extension(const Path& path);

/// Writes one bit a pixel: tones below 128 are black.
void write_mask(const Path& path, GreyView mask, Resolution resolution);
void write_grey(const Path& path, GreyView grey, Resolution resolution);
void write_colour(const Path& path, const ColourImage& image, Resolution resolution = {});

/// In grey if the page has no colours. Subsampling halves the resolution of its hues.
std::string encode_jpeg(const Page& page, int quality, bool subsample_chroma);
void write_jpeg(const Path& path, const ColourImage& image, Resolution resolution, int quality);

}  // namespace texelnet::io
