#pragma once

#include <bit>

#include "cuda/runtime/launch.cuh"
#include "cuda/som/vectors.h"

/// Distances in fp32, measured directly by groups of lanes.
namespace texelnet::cuda {

/// 1 to 32 neighbouring lanes that share out the quads of a vector. All lanes of a warp must reach
/// `sum` together.
struct LaneGroup {
  /// About two quads a lane.
  explicit LaneGroup(int quads)
      : lanes(int(std::min(std::bit_ceil(unsigned(quads + 1) / 2), 32U))) {}

  __device__ int rank() const { return threadIdx.x & (lanes - 1); }
  /// Among all groups of the grid.
  __device__ Index number() const {
    return (Index(blockIdx.x) * blockDim.x + threadIdx.x) >> (__ffs(lanes) - 1);
  }
  __device__ Index count() const { return Index(gridDim.x) * blockDim.x >> (__ffs(lanes) - 1); }

  __device__ float sum(float value) const {
#pragma unroll
    for (int apart = 1; apart < warp_size; apart *= 2) {
      if (apart < lanes) value += __shfl_xor_sync(all_lanes, value, apart);
    }
    return value;
  }

  /// Blocks of 256 threads that hold this many groups.
  unsigned blocks_for(Index groups) const { return unsigned(divide_up(groups * lanes, 256)); }

  int lanes;
};

/// A squared distance above a unit's number, so that the least key is the first nearest unit.
using Key = unsigned long long;
constexpr Key no_key = ~Key{0};

__device__ inline Key make_key(float squared_distance, int unit) {
  return Key(__float_as_uint(squared_distance)) << 32 | unsigned(unit);
}
__device__ inline int unit_of(Key key) { return int(unsigned(key)); }
__device__ inline float squared_distance_of(Key key) { return __uint_as_float(key >> 32); }

/// The two least keys so far.
struct TopTwo {
  Key first = no_key, second = no_key;

  __device__ void offer(Key key) {
    second = min(second, max(first, key));
    first = min(first, key);
  }
};

/// row − unit; with `Missing`, zero where the row's cell is.
template <bool Missing>
__device__ float4 gap(float4 row, float4 unit) {
  const auto one = [](float x, float w) { return Missing && isnan(x) ? 0 : x - w; };
  return {one(row.x, unit.x), one(row.y, unit.y), one(row.z, unit.z), one(row.w, unit.w)};
}

__device__ inline float add_squares(float4 v, float sum) {
  return fmaf(v.w, v.w, fmaf(v.z, v.z, fmaf(v.y, v.y, fmaf(v.x, v.x, sum))));
}

/// sum + factor · v.
__device__ inline float4 add_scaled(float4 v, float factor, float4 sum) {
  return {fmaf(factor, v.x, sum.x), fmaf(factor, v.y, sum.y), fmaf(factor, v.z, sum.z),
          fmaf(factor, v.w, sum.w)};
}

/// Scales a vector to length 1 if `wanted`. Each lane reads only the quads that it writes.
__device__ inline void normalise(LaneGroup group, float4* vector, int quads, bool wanted) {
  float squares = 0;
  for (int q = group.rank(); q < quads && wanted; q += group.lanes) {
    squares = add_squares(vector[q], squares);
  }
  squares = group.sum(squares);
  for (int q = group.rank(); q < quads && squares > 0; q += group.lanes) {
    vector[q] = add_scaled(vector[q], 1 / sqrtf(squares), {});
  }
}

/// The squared distances from each of some rows to each of some units, in every lane.
template <bool Missing, int RowCount, int UnitCount>
__device__ void measure(LaneGroup group, int quads, const float4* (&rows)[RowCount],
                        const float4* (&units)[UnitCount], float (&squares)[RowCount][UnitCount]) {
#pragma unroll
  for (int i = 0; i < RowCount * UnitCount; ++i) squares[i / UnitCount][i % UnitCount] = 0;
#pragma unroll 2
  for (int q = group.rank(); q < quads; q += group.lanes) {
    float4 cells[RowCount];
#pragma unroll
    for (int r = 0; r < RowCount; ++r) cells[r] = __ldg(rows[r] + q);
#pragma unroll
    for (int u = 0; u < UnitCount; ++u) {
      const float4 unit = __ldg(units[u] + q);
#pragma unroll
      for (int r = 0; r < RowCount; ++r) {
        squares[r][u] = add_squares(gap<Missing>(cells[r], unit), squares[r][u]);
      }
    }
  }
#pragma unroll
  for (int apart = 1; apart < warp_size && apart < group.lanes; apart *= 2) {
#pragma unroll
    for (int i = 0; i < RowCount * UnitCount; ++i) {
      float& square = squares[i / UnitCount][i % UnitCount];
      square += __shfl_xor_sync(all_lanes, square, apart);
    }
  }
}

/// Rows, and units, that a group measures at once.
constexpr int tile_side = 4;

/// Calls `visit(r, unit, squared_distance)` for the `Span` units from `first`, as far as `end`.
/// Whatever those are, it takes the same turns, so the groups of a warp may differ in them.
template <int Span, bool Missing = false, class Visit>
__device__ void measure_span(LaneGroup group, const float4* (&rows)[tile_side], Vectors units,
                             int first, int end, Visit visit) {
#pragma unroll 1
  for (int unit = first; unit < first + Span; unit += tile_side) {
    if (__all_sync(all_lanes, unit >= end)) return;
    const float4* tile[tile_side];
#pragma unroll
    for (int u = 0; u < tile_side; ++u) tile[u] = units[min(unit + u, units.count - 1)];
    float squares[tile_side][tile_side];
    measure<Missing>(group, units.quads, rows, tile, squares);
#pragma unroll
    for (int u = 0; u < tile_side; ++u) {
#pragma unroll
      for (int r = 0; r < tile_side; ++r) {
        if (unit + u < end) visit(r, unit + u, squares[r][u]);
      }
    }
  }
}

}  // namespace texelnet::cuda
