#pragma once

#include "core/matrix.h"
#include "io/files.h"

namespace texelnet::io {

/// Larger images are refused before they are decoded.
constexpr Index max_pixels = 400'000'000;

/// Dots an inch; 0 where the file does not say.
struct Resolution {
  int x = 0, y = 0;
  bool operator==(const Resolution&) const = default;
};

struct Page {
  GreyImage grey;
  Resolution resolution;
};

/// The image upright, laid over white, as BT.601 luma.
Page read_page(const Path& path);
Page decode_page(std::string_view bytes);

ColourImage read_colour(const Path& path);

/// Throws `UsageError` unless the extension names a format that the functions below write.
void require_image_extension(const Path& path);

/// Writes one bit a pixel: tones below 128 are black.
void write_mask(const Path& path, GreyView mask, Resolution resolution);
void write_grey(const Path& path, GreyView grey, Resolution resolution);
void write_colour(const Path& path, const ColourImage& image, Resolution resolution = {});
void write_jpeg(const Path& path, const ColourImage& image, Resolution resolution, int quality);

}  // namespace texelnet::io
