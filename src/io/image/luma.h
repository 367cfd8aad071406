#pragma once

#include "core/matrix.h"

namespace texelnet::io {

/// The weights of red, green and blue in BT.601, in units of 2⁻¹⁶.
constexpr std::array<int, 3> luma_weights{19595, 38470, 7471};

constexpr std::uint8_t luma(int red, int green, int blue) {
  return std::uint8_t(
      (luma_weights[0] * red + luma_weights[1] * green + luma_weights[2] * blue + 32768) >> 16);
}

GreyImage luma_of(const ColourImage& colour);

}  // namespace texelnet::io
