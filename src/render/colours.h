#pragma once

#include "core/matrix.h"

namespace texelnet::render {

/// The perceptual scale viridis, from 0 (dark violet) to 1 (yellow).
Rgb viridis(float share);

/// Light colours that black text can stand on. The first twelve are far apart.
Rgb category_colour(Index number);

}  // namespace texelnet::render
