#pragma once

#include <cstddef>
#include <cstdint>

/// Marks small maths that is written once, for the host and for CUDA devices.
#ifdef __CUDACC__
#define TEXELNET_PORTABLE __host__ __device__
#else
#define TEXELNET_PORTABLE
#endif

namespace texelnet {

/// Sizes and positions. Signed, because windows reach past the edges of a page.
using Index = std::ptrdiff_t;

template <class T, class U>
TEXELNET_PORTABLE constexpr T divide_up(T value, U divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T, class U>
TEXELNET_PORTABLE constexpr T round_up(T value, U multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace texelnet
