#pragma once

#include "cuda/mlp/activation.cuh"

namespace texelnet::cuda {

/// Combines a value from every lane, and gives all of them the result.
template <class Combine>
__device__ float across_warp(float value, Combine combine) {
#pragma unroll
  for (int partner = 16; partner > 0; partner /= 2) {
    value = combine(value, __shfl_xor_sync(all_lanes, value, partner));
  }
  return value;
}

__device__ inline float warp_sum(float value) {
  return across_warp(value, [](float a, float b) { return a + b; });
}

/// Turns each row of a dense matrix into its softmax. A warp owns a row.
inline void softmax_rows(const Device& device, float* values, Index rows, Index columns) {
  for_each(device, rows * warp_size, [=] __device__(Index thread) {
    float* row = values + thread / warp_size * columns;
    const int lane = thread % warp_size;
    float top = -INFINITY, total = 0;
    for (Index i = lane; i < columns; i += warp_size) top = fmaxf(top, row[i]);
    top = across_warp(top, [](float a, float b) { return fmaxf(a, b); });
    for (Index i = lane; i < columns; i += warp_size) total += __expf(row[i] - top);
    total = warp_sum(total);
    for (Index i = lane; i < columns; i += warp_size) row[i] = __expf(row[i] - top) / total;
  });
}

}  // namespace texelnet::cuda
