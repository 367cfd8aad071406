#pragma once

#include "extract/regions.h"

namespace texelnet::extract {

/// Columns from left to right, each from top to bottom, by a recursive XY-cut. What spans several
/// columns parts those above it from those below.
void sort_for_reading(std::span<TextRegion> regions);

}  // namespace texelnet::extract
