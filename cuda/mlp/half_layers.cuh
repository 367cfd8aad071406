#pragma once

#include "cuda/mlp/activation.cuh"
#include "cuda/mlp/half_plan.cuh"
#include "cuda/mlp/runner.h"
#include "cuda/runtime/mma.cuh"

namespace texelnet::cuda {

__device__ inline float fast_tanh(float x) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
}

/// A warp takes `Tiles` tiles of 16 samples through all the layers, on the tensor cores.
///
/// Of each tile, a lane owns samples lane / 4 and lane / 4 + 8, and of every eight units the two
/// from 2 · (lane % 4). That is also how the next layer wants its inputs, so values go from layer
/// to layer in registers, and never through memory.
template <int Width, int Tiles>
class HalfWarp {
 public:
  static constexpr int samples = 16 * Tiles;

  /// [tile][8 units][sample · 2 + unit]
  float sums[Tiles][Width / 8][4];

  __device__ explicit HalfWarp(const HalfPlan& plan) : plan_(plan) {}

  /// Sets the sums to the layer's biases.
  __device__ void start(int layer) {
#pragma unroll
    for (int n = 0; n < Width / 8; ++n) {
      const float2 bias = __ldg(plan_.layers[layer].biases + 4 * n + lane_ % 4);
#pragma unroll
      for (int t = 0; t < Tiles; ++t) fill(sums[t][n], bias);
    }
  }

  /// Adds 16 inputs.
  __device__ void add(int layer, int step, const Fragment (&x)[Tiles]) {
    const uint4* weights = static_cast<const uint4*>(plan_.layers[layer].weights) +
                           step * (Width / 16) * warp_size + lane_;
#pragma unroll
    for (int pair = 0; pair < Width / 16; ++pair) {
      const uint4 b = __ldg(weights + pair * warp_size);
#pragma unroll
      for (int t = 0; t < Tiles; ++t) {
        mma(sums[t][2 * pair], x[t], b.x, b.y);
        mma(sums[t][2 * pair + 1], x[t], b.z, b.w);
      }
    }
  }

  /// Goes on from the first layer's sums to the inputs of the head.
  __device__ void finish_hidden() {
    for (int layer = 1;; ++layer) {
      activate_hidden(plan_.layers[layer - 1].activation);
      if (layer == plan_.count - 1) return;
      start(layer);
#pragma unroll
      for (int step = 0; step < Width / 16; ++step) add(layer, step, values_[step]);
    }
  }

  /// The sums of the outputs from 8 · `eight` on.
  __device__ void head_sums(int eight, float (&y)[Tiles][4]) {
    const uint2* weights =
        static_cast<const uint2*>(plan_.head().weights) + eight * (Width / 16) * warp_size + lane_;
    const float2 bias = __ldg(plan_.head().biases + 4 * eight + lane_ % 4);
#pragma unroll
    for (int t = 0; t < Tiles; ++t) fill(y[t], bias);
#pragma unroll
    for (int step = 0; step < Width / 16; ++step) {
      const uint2 b = __ldg(weights + step * warp_size);
#pragma unroll
      for (int t = 0; t < Tiles; ++t) mma(y[t], values_[step][t], b.x, b.y);
    }
#pragma unroll
    for (int t = 0; t < Tiles; ++t) watch(y[t]);
  }

  /// For a head with one output. Tile t gets only columns 2t and 2t + 1 of the product, so each
  /// lane of a quad ends with the sums of a different tile, and none is idle afterwards.
  __device__ float2 single_head_sums() {
    float y[4];
    fill(y, __ldg(plan_.head().biases));
#pragma unroll
    for (int step = 0; step < Width / 16; ++step) {
      const uint2 b =
          __ldg(static_cast<const uint2*>(plan_.head().weights) + step * warp_size + lane_);
#pragma unroll
      for (int t = 0; t < Tiles; ++t) {
        const unsigned own = lane_ / 8 == t ? ~0u : 0;
        mma(y, values_[step][t], b.x & own, b.y & own);
      }
    }
    watch(y);
    return {y[0], y[2]};
  }

  /// Writes the outputs of the rows from `first` on.
  __device__ void store_rows(const RowsJob& job, Index first) {
    const int outputs = plan_.head().units;
    const Activation activation = plan_.head().activation;
    float top[Tiles][2] = {}, total[Tiles][2] = {};
    if (activation == Activation::softmax) softmax_totals(top, total);

    for (int eight = 0; 8 * eight < outputs; ++eight) {
      float y[Tiles][4];
      head_sums(eight, y);
#pragma unroll
      for (int i = 0; i < 4 * Tiles; ++i) {
        const int t = i / 4, s = i / 2 % 2, output = 8 * eight + lane_ % 4 * 2 + i % 2;
        const Index row = first + 16 * t + 8 * s + lane_ / 4;
        const float value = activation == Activation::softmax
                                ? __fdividef(__expf(y[t][i % 4] - top[t][s]), total[t][s])
                                : activate(activation, y[t][i % 4]);
        if (row < job.rows && output < outputs) job.outputs[row * outputs + output] = value;
      }
    }
  }

  __device__ void report_overflow(int* flag) const {
    if (poison_ != 0) *flag = 1;
  }

 private:
  __device__ static void fill(float (&y)[4], float2 bias) {
    y[0] = y[2] = bias.x;
    y[1] = y[3] = bias.y;
  }

  /// A value that overflowed fp16 makes every sum of its sample in the next layer infinite or NaN,
  /// so it is enough to look at one of them.
  __device__ void watch(const float (&y)[4]) { poison_ = fmaf(y[0], 0, fmaf(y[2], 0, poison_)); }

  template <class Function>
  __device__ void pack(Function f) {
#pragma unroll
    for (int i = 0; i < Tiles * Width / 4; ++i) {
      const int t = i % Tiles, step = i / Tiles / 4, r = i / Tiles % 4;
      const float(&y)[4] = sums[t][2 * step + r / 2];
      values_[step][t][r] = pack_half2(f(y[r % 2 * 2]), f(y[r % 2 * 2 + 1]));
    }
  }

  __device__ void activate_hidden(Activation activation) {
#pragma unroll
    for (int t = 0; t < Tiles; ++t) watch(sums[t][0]);
    if (activation == Activation::sigmoid) {
      pack([](float x) { return 0.5f * fast_tanh(x) + 0.5f; });
    } else if (activation == Activation::tanh) {
      pack([](float x) { return fast_tanh(x); });
    } else {
      pack([floor = activation == Activation::relu ? 0 : -INFINITY](float x) {
        return fmaxf(x, floor);
      });
    }
  }

  /// For each sample, the largest sum and Σ exp(sum - largest). The head is cheap, so it is worked
  /// out twice rather than kept.
  __device__ void softmax_totals(float (&top)[Tiles][2], float (&total)[Tiles][2]) {
    const auto merge = [](float& top, float& total, float other_top, float other_total) {
      const float lesser = __expf(-fabsf(top - other_top));
      total = top < other_top ? total * lesser + other_total : total + other_total * lesser;
      top = fmaxf(top, other_top);
    };
    const int outputs = plan_.head().units;
#pragma unroll
    for (int i = 0; i < 2 * Tiles; ++i) top[i / 2][i % 2] = -1e37f;
    for (int eight = 0; 8 * eight < outputs; ++eight) {
      float y[Tiles][4];
      head_sums(eight, y);
#pragma unroll
      for (int i = 0; i < 4 * Tiles; ++i) {
        if (8 * eight + lane_ % 4 * 2 + i % 2 >= outputs) continue;
        merge(top[i / 4][i / 2 % 2], total[i / 4][i / 2 % 2], y[i / 4][i % 4], 1);
      }
    }
#pragma unroll
    for (int i = 0; i < 4 * Tiles; ++i) {
      float &own_top = top[i / 4][i / 2 % 2], &own_total = total[i / 4][i / 2 % 2];
      merge(own_top, own_total, __shfl_xor_sync(all_lanes, own_top, 1 + i % 2),
            __shfl_xor_sync(all_lanes, own_total, 1 + i % 2));
    }
  }

  const HalfPlan& plan_;
  const int lane_ = threadIdx.x % warp_size;
  Fragment values_[Width / 16][Tiles];
  float poison_ = 0;
};

}  // namespace texelnet::cuda
