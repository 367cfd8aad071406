#pragma once

#include "graph/image.h"
#include "io/image/image.h"

/// Between pages and plain arrays of bytes.
namespace texelnet::extract {

using PixelView = graph::ImageView<const std::uint8_t>;

inline PixelView pixels_of(GreyView grey) {
  return {grey.data(), 1, grey.columns(), grey.rows(), 1, 1, grey.stride()};
}

inline PixelView pixels_of(const ColourImage& colour) {
  return PixelView::interleaved(reinterpret_cast<const std::uint8_t*>(colour.values().data()), 3,
                                colour.columns(), colour.rows());
}

/// Three channels if colours are kept, for each of which a grey page serves without a copy.
PixelView pixels_of(const io::Page& page, io::Colours colours);

/// The page that a file of these pixels would be read as. The channels are grey, grey and alpha,
/// RGB or RGBA. Throws for an image past the size limit.
io::Page page_from_pixels(PixelView pixels, io::Colours colours);

}  // namespace texelnet::extract
