#pragma once

#include "gng/rule.h"

/// Geometry in up to three dimensions, with the rounding of `gng::squared_distance`.
namespace texelnet::cuda {

__device__ inline float squared_distance(float4 a, float4 b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/// To the box whose low and high corners are at `box`. Never more than to a point in it.
__device__ inline float squared_gap(float4 point, const float4* box) {
  const float4 low = box[0], high = box[1];
  return squared_distance(
      point, {fminf(fmaxf(point.x, low.x), high.x), fminf(fmaxf(point.y, low.y), high.y),
              fminf(fmaxf(point.z, low.z), high.z)});
}

__device__ inline void make_empty(float4* box) {
  box[0] = {INFINITY, INFINITY, INFINITY};
  box[1] = {-INFINITY, -INFINITY, -INFINITY};
}

}  // namespace texelnet::cuda
