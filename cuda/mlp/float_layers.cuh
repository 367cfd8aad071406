#pragma once

#include "cuda/mlp/activation.cuh"
#include "cuda/mlp/fusion.cuh"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {

/// A network for `FloatWarp`. Its parameters are rows of `Width` floats: for a hidden layer, a row
/// of biases and then a row of weights for each input; for the head, a row of weights for each
/// output and then the biases.
struct FloatPlan {
  struct Layer {
    int first;  ///< in float4s
    int inputs, units;
    Activation activation;
  };
  Layer layers[max_fused_layers];
  int count;
  const float4* parameters;
  int float4s;

  __device__ const Layer& head() const { return layers[count - 1]; }
};

/// A warp takes some samples through all the layers, on fp32 multiply-adds.
///
/// Its lanes form a grid of `parts` × `groups`. A lane owns the sums of a group of eight samples
/// for the eight units part, part + parts, ..., so four 16-byte loads feed 64 multiply-adds.
/// Between layers the values pass through `scratch`, which is the warp's alone: no barrier spans
/// the block.
template <int Width>
class FloatWarp {
 public:
  static constexpr int parts = Width / 8, groups = warp_size / parts;
  static constexpr int samples = 8 * groups;
  static constexpr int row_float4s = Width / 4;

  /// Laid out as [samples 0-3 or 4-7][value][group].
  static constexpr int scratch_float4s = 2 * Width * groups;

  /// Where a unit stands in a row of parameters.
  static constexpr int column(int unit) {
    return unit / (Width / 2) * (Width / 2) + unit % parts * 4 + unit / parts % 4;
  }

  __device__ FloatWarp(const FloatPlan& plan, const float4* parameters, float4* scratch)
      : plan_(plan), parameters_(parameters), scratch_(scratch) {}

  __device__ int part() const { return lane_ / groups; }
  __device__ int group() const { return lane_ % groups; }

  /// Sets the sums to the layer's biases, and returns its rows of weights.
  __device__ const float4* start(int layer) {
    const float4* row = parameters_ + plan_.layers[layer].first + part();
    const Float8 biases(row[0], row[parts]);
#pragma unroll
    for (int i = 0; i < 64; ++i) sums_[i / 8][i % 8] = biases.at[i / 8];
    return row + row_float4s;
  }

  /// Adds one input, given for this lane's eight samples.
  __device__ void add(const float4* weight_row, const Float8& x) {
    const Float8 weights(weight_row[0], weight_row[parts]);
#pragma unroll
    for (int i = 0; i < 64; ++i) sums_[i / 8][i % 8] += weights.at[i / 8] * x.at[i % 8];
  }

  /// Puts value number j · parts + part() of this lane's samples in the scratch.
  __device__ void put(int j, const float (&x)[8]) {
    scratch_[j * warp_size + lane_] = {x[0], x[1], x[2], x[3]};
    scratch_[j * warp_size + lane_ + Width * groups] = {x[4], x[5], x[6], x[7]};
  }

  /// Adds the first `count` values in the scratch.
  __device__ void add_scratch(const float4* weights, int count) {
    __syncwarp();
    const float4* x = scratch_ + group();
#pragma unroll 4
    for (int k = 0; k < count; ++k) {
      add(weights + k * row_float4s, {x[k * groups], x[(k + Width) * groups]});
    }
    __syncwarp();
  }

  /// Goes on from the first layer's sums. Calls `store(sample of the group, output, value)`; all
  /// the outputs of one sample come from one lane, in order.
  template <class Store>
  __device__ void finish(Store store) {
    for (int layer = 1;; ++layer) {
      activate_hidden(plan_.layers[layer - 1].activation);
      if (layer == plan_.count - 1) break;
#pragma unroll
      for (int j = 0; j < 8; ++j) put(j, sums_[j]);
      add_scratch(start(layer), plan_.layers[layer].inputs);
    }

    const FloatPlan::Layer& head = plan_.head();
    const float4* rows = parameters_ + head.first;
    const float* biases = reinterpret_cast<const float*>(rows + head.units * row_float4s);
#pragma unroll 1
    for (int output = 0; output < head.units; ++output) {
      const float4* row = rows + output * row_float4s + part();
      const Float8 weights(row[0], row[parts]);
      float totals[8] = {};
#pragma unroll
      for (int i = 0; i < 64; ++i) totals[i % 8] += weights.at[i / 8] * sums_[i / 8][i % 8];
      sum_over_parts(totals);
#pragma unroll
      for (int i = 0; i < kept; ++i) {
        const float value = activate(head.activation, totals[i] + biases[output]);
        if (lane_ % 4 < groups) store(lane_ / (4 * kept) * kept + i, output, value);
      }
    }
  }

 private:
  /// The samples whose totals a lane ends up with.
  static constexpr int kept = parts == 4 ? 2 : 1;

  __device__ void activate_hidden(Activation activation) {
    with_prescaled(activation, [&](auto function) {
#pragma unroll
      for (int i = 0; i < 64; ++i) sums_[i / 8][i % 8] = function(sums_[i / 8][i % 8]);
    });
  }

  /// At each step a lane gives half of its samples to a partner, and takes the partner's share of
  /// the other half: seven shuffles for eight sums.
  __device__ void sum_over_parts(float (&totals)[8]) const {
#pragma unroll
    for (int step = 0; (16 >> step) >= groups; ++step) {
      const int partner = 16 >> step, half = 4 >> step;
      const bool upper = (lane_ & partner) != 0;
#pragma unroll
      for (int i = 0; i < half; ++i) {
        const float given = upper ? totals[i] : totals[i + half];
        totals[i] =
            (upper ? totals[i + half] : totals[i]) + __shfl_xor_sync(all_lanes, given, partner);
      }
      if (half == 0) totals[0] += __shfl_xor_sync(all_lanes, totals[0], partner);
    }
  }

  const FloatPlan& plan_;
  const float4* parameters_;
  float4* scratch_;
  const int lane_ = threadIdx.x % warp_size;
  float sums_[8][8];  ///< [unit][sample]
};

/// Owns what a `FloatPlan` points to.
template <int Width>
class PackedNetwork {
 public:
  PackedNetwork(const Device& device, const mlp::Network& network) : parameters_(device) {
    using Warp = FloatWarp<Width>;
    std::vector<float> all;
    for (const mlp::Layer& layer : network.layers()) {
      const int first = int(all.size()), inputs = int(layer.inputs()), units = int(layer.units());
      plan_.layers[plan_.count++] = {first / 4, inputs, units, layer.activation};
      const bool head = &layer == &network.layers().back();
      const float scale = head ? 1 : prescale(layer.activation);
      all.resize(first + (head ? units * Width + round_up(units, 4) : (1 + inputs) * Width));
      for (int u = 0; u < units; ++u) {
        all[first + (head ? units * Width + u : Warp::column(u))] = scale * layer.biases[u];
        for (int k = 0; k < inputs; ++k) {
          const int at = head ? u * Width + Warp::column(k) : (1 + k) * Width + Warp::column(u);
          all[first + at] = scale * layer.weights(u, k);
        }
      }
    }
    parameters_.upload(all);
    plan_.parameters = reinterpret_cast<const float4*>(parameters_.data());
    plan_.float4s = int(all.size() / 4);
  }

  const FloatPlan& plan() const { return plan_; }

 private:
  Buffer<float> parameters_;
  FloatPlan plan_{};
};

}  // namespace texelnet::cuda
