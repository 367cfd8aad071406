#pragma once

#include "cuda/mlp/activation.cuh"

namespace texelnet::cuda {

/// The last two layers' work, from the bare sums of the first of them. It reads those once, where
/// a kernel for their activation and another product would move them three times.
struct NarrowHead {
  static constexpr int most_outputs = 16, group = 8, group_rows = 4, threads = 128;
  static constexpr int block_rows = threads / group * group_rows;

  const float4 *sums, *biases;  ///< of the hidden layer, in rows of `quads`
  Activation hidden;
  float scale;  ///< its `prescale`
  const float4* weights;
  const float* last_biases;
  Activation last;
  int rows, quads, outputs;
  float* results;
};

/// A group of eight lanes owns four rows, so that a load of weights serves them all, and a lane
/// every eighth quad of them.
__global__ void __launch_bounds__(NarrowHead::threads) narrow_head_kernel(NarrowHead job) {
  constexpr int group = NarrowHead::group, rows = NarrowHead::group_rows;
  const int lane = threadIdx.x % group;
  const int first = blockIdx.x * NarrowHead::block_rows + threadIdx.x / group * rows;
  float totals[NarrowHead::most_outputs][rows] = {};
  const float scale = job.scale;
  with_prescaled(job.hidden, [&](auto function) {
#pragma unroll 2
    for (int q = lane; q < job.quads; q += group) {
      const float4 bias = __ldg(job.biases + q);
      float4 x[rows];
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        const float4 sum = __ldcs(job.sums + Index(min(first + r, job.rows - 1)) * job.quads + q);
        x[r] = {function(scale * (sum.x + bias.x)), function(scale * (sum.y + bias.y)),
                function(scale * (sum.z + bias.z)), function(scale * (sum.w + bias.w))};
      }
#pragma unroll
      for (int output = 0; output < NarrowHead::most_outputs; ++output) {
        if (output >= job.outputs) break;
        const float4 w = __ldg(job.weights + output * job.quads + q);
#pragma unroll
        for (int r = 0; r < rows; ++r) {
          float& total = totals[output][r];
          total = fmaf(w.w, x[r].w, fmaf(w.z, x[r].z, fmaf(w.y, x[r].y, fmaf(w.x, x[r].x, total))));
        }
      }
    }
  });
#pragma unroll
  for (int output = 0; output < NarrowHead::most_outputs; ++output) {
    if (output >= job.outputs) break;
    float own = 0;  // Lane r keeps row r.
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      float total = totals[output][r];
#pragma unroll
      for (int apart = 1; apart < group; apart *= 2)
        total += __shfl_xor_sync(all_lanes, total, apart);
      if (lane == r) own = total;
    }
    if (lane < rows && first + lane < job.rows) {
      job.results[Index(first + lane) * job.outputs + output] =
          activate(job.last, own + job.last_biases[output]);
    }
  }
}

}  // namespace texelnet::cuda
