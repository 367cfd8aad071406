#include "extract/page_pixels.h"

namespace texelnet::extract {

PixelView pixels_of(const io::Page& page, io::Colours colours) {
  if (colours == io::Colours::dropped) return pixels_of(page.grey);
  if (!page.colour.empty()) return pixels_of(page.colour);
  PixelView repeated = pixels_of(page.grey);
  repeated.channels = 3;
  repeated.channel_stride = 0;
  return repeated;
}

io::Page page_from_pixels(PixelView pixels, io::Colours colours) {
  io::require_within_limit(pixels.width, pixels.height);
  io::Page page{{pixels.height, pixels.width}};
  if (pixels.channels == 1 && pixels.x_stride == 1) {
    copy({pixels.data, pixels.height, pixels.width, pixels.y_stride}, page.grey.view());
    return page;
  }
  const bool has_colour = pixels.channels >= 3;
  const bool has_alpha = pixels.channels % 2 == 0;
  if (has_colour && colours == io::Colours::kept) page.colour = {pixels.height, pixels.width};
#pragma omp parallel for
  for (Index y = 0; y < pixels.height; ++y) {
    for (Index x = 0; x < pixels.width; ++x) {
      const auto tone = [&](Index channel) {
        const std::uint8_t value = pixels(has_colour ? channel : 0, x, y);
        return has_alpha ? std::uint8_t(io::over_white(value, pixels(pixels.channels - 1, x, y)))
                         : value;
      };
      const Rgb colour{tone(0), tone(1), tone(2)};
      page.grey(y, x) = io::luma(colour[0], colour[1], colour[2]);
      if (!page.colour.empty()) page.colour(y, x) = colour;
    }
  }
  const auto is_grey = [](const Rgb& tones) {
    return tones[0] == tones[1] && tones[1] == tones[2];
  };
  if (std::ranges::all_of(page.colour.values(), is_grey)) page.colour = {};
  return page;
}

}  // namespace texelnet::extract
