#pragma once

#include "io/image/image.h"
#include "io/pdf/page.h"

namespace texelnet::clean {

/// Mixed raster content: a coarse background; finer patches for the pictures, and for whatever
/// else would be lost; and the colours of the ink, which show through the mask. A page whose
/// letters are too small for a mask, or which is nearly all detail, is one plain image.
std::vector<io::pdf::Layer> split_layers(const io::Page& scan, GreyView mask,
                                         std::span<const Rect> pictures);

/// The whole page as one JPEG, in which small print stays readable.
io::pdf::Layer plain_layer(const io::Page& page);

/// Whether the page has nothing but specks, and marks along its edges.
bool is_blank(const io::Page& scan, GreyView mask);

}  // namespace texelnet::clean
