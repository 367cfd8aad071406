#pragma once

#include "mlp/plane_layout.h"

namespace texelnet::cuda {

/// A `PlacedTap` with all worked out that is the same for every cell. The cell at x reads the
/// position (x · scale + left) >> shift, whose lowest `shift` bits are the share of the next cell.
struct alignas(16) Probe {
  int scale, left, top, shift;
  int first, width, last_row;
  float unit;  ///< what one of those bits is worth
};

inline Probe probe_of(const mlp::PlacedTap& tap, int level) {
  const auto& [first, width, height, own_level] = tap.cells;
  const int levels = own_level - level;
  if (levels <= 0) return {1 << -levels, tap.x, tap.y, 0, first, width, height - 1, 0};
  const auto start = [&](int offset) { return offset * (2 << levels) + 1 - (1 << levels); };
  return {2,     start(tap.x), start(tap.y), levels + 1,
          first, width,        height - 1,   1.0f / (2 << levels)};
}

/// Within 0 and `last`: one instruction on Hopper.
__device__ inline int within(int position, int last) {
#if __CUDA_ARCH__ >= 900
  return __vimin_s32_relu(position, last);
#else
  return max(min(position, last), 0);
#endif
}

template <bool Bilinear>
__device__ float read(const float* __restrict__ arena, const Probe probe, int x, int y) {
  const int u = x * probe.scale + probe.left, v = y * probe.scale + probe.top;
  const auto column = [&](int at) { return within(at, probe.width - 1); };
  const auto line = [&](int at) { return probe.first + within(at, probe.last_row) * probe.width; };
  if (!Bilinear) return __ldg(arena + (line(v) + column(u)));

  const int left = column(u >> probe.shift), right = column((u >> probe.shift) + 1);
  const int upper = line(v >> probe.shift), lower = line((v >> probe.shift) + 1);
  const int bits = (1 << probe.shift) - 1;
  const float across = (u & bits) * probe.unit, down = (v & bits) * probe.unit;
  const auto mix = [](float a, float b, float share) { return fmaf(share, b - a, a); };
  return mix(mix(__ldg(arena + (upper + left)), __ldg(arena + (lower + left)), down),
             mix(__ldg(arena + (upper + right)), __ldg(arena + (lower + right)), down), across);
}

}  // namespace texelnet::cuda
