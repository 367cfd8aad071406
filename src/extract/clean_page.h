#pragma once

#include "core/matrix.h"

namespace texelnet::extract {

/// Black on white, with the scan's own soft edges: near the mask's strokes, tones are stretched
/// from the ground beside them to their ink, whichever is the darker. All else is white.
GreyImage clean_page(GreyView scan, GreyView mask);

}  // namespace texelnet::extract
