#pragma once

#include "clean/colour_grid.h"

namespace texelnet::clean {

/// The colour that the page would have with no ink, shadows included. Under `pictures` it is that
/// of the paper around them.
ColourGrid estimate_paper(const io::Page& scan, std::span<const Rect> pictures = {});

/// Divides by the paper, which evens out its tint and its shadows. No mark is deleted.
io::Page whiten(const io::Page& scan, std::span<const Rect> pictures);

/// A quick mask of what is clearly darker than the paper, for the steps before the network.
GreyImage rough_mask(const io::Page& scan);

}  // namespace texelnet::clean
