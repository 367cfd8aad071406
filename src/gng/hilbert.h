#pragma once

#include "gng/rule.h"

namespace texelnet::gng {

/// How far along a Hilbert curve through the cube from -1 to 1 a place lies, by John Skilling's
/// method (2004), in up to three dimensions. Any run of places in this order is compact.
TEXELNET_PORTABLE inline Key hilbert_code(const float* place, int dimensions, int bits) {
  const auto cell = [&](int axis) {
    if (axis >= dimensions) return 0U;
    return unsigned(fminf(fmaxf(0.5F * place[axis] + 0.5F, 0), 0.999999F) * float(1 << bits));
  };
  unsigned x = cell(0);
  unsigned y = cell(1);
  unsigned z = cell(2);
  const bool solid = dimensions > 2;
  Key code = 0;
  unsigned parity = 0;
  for (unsigned bit = 1U << (bits - 1); bit > 0; bit /= 2) {
    // Each bit mirrors or swaps the axes of the finer ones. The result is a Gray code.
    const auto descend = [&](unsigned& axis) {
      const bool set = (axis & bit) != 0;
      const unsigned swapped = set ? 0 : (x ^ axis) & (bit - 1);
      axis ^= swapped;
      x ^= set ? bit - 1 : swapped;
      parity ^= set ? 1 : 0;
      code = code << 1U | parity;
    };
    descend(x);
    descend(y);
    if (solid) descend(z);
  }
  return code;
}

}  // namespace texelnet::gng
