#pragma once

#include <optional>

#include "clean/homography.h"

namespace texelnet::clean {

/// The corners of the sheet in a photograph. Empty for a scan, where all four edges are not clearly
/// seen, and where there is writing outside them. `letters` are those of the whole page.
std::optional<Quad> find_sheet(const io::Page& page, std::span<const Rect> letters);

/// The width and height, in pixels, of the sheet when it is seen from straight above, at the scale
/// of its nearest part.
std::array<Index, 2> flattened_size(const Quad& corners, GreyView photograph);

bool contains(const Quad& quad, Point point);

}  // namespace texelnet::clean
