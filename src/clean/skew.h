#pragma once

#include "core/matrix.h"

namespace texelnet::clean {

/// The degrees clockwise, up to 20 either way, that make the lines of text level or vertical; 0 if
/// they are so already, or if the page has no clear lines. `letters` are boxes in the mask.
double find_skew(GreyView mask, std::span<const Rect> letters);

}  // namespace texelnet::clean
