#pragma once

#include <cuda_fp16.h>

#include "cuda/mlp/fusion.cuh"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {

/// A network for `HalfWarp`. Weights are stored as the tensor core wants them in registers, so a
/// warp fetches them with whole, coalesced loads, and the L1 cache serves as their shared memory.
/// A *step* is 16 inputs.
struct HalfPlan {
  struct Layer {
    /// A hidden layer: [step][16 units][lane] uint4. The head: [8 units][step][lane] uint2.
    const void* weights;
    const float2* biases;
    int steps, units;
    mlp::Activation activation;
  };
  Layer layers[max_fused_layers];
  int count;

  __device__ const Layer& head() const { return layers[count - 1]; }
};

/// What the host multiplies a hidden layer's parameters by: a sigmoid is (1 + tanh(x / 2)) / 2.
/// A new activation fails to compile here, and also needs a case in `HalfWarp::activate_hidden`.
constexpr float half_prescale(mlp::Activation activation) {
  switch (activation) {
    case mlp::Activation::sigmoid: return 0.5f;
    case mlp::Activation::identity:
    case mlp::Activation::relu:
    case mlp::Activation::tanh:
    case mlp::Activation::softmax: return 1;
  }
  return NAN;
}

/// One of the inputs of a step.
struct Slot {
  int input = -1;  ///< -1 for none
  /// Its weights are what rounding to fp16 took from those of the same input in another slot.
  bool residual = false;
};

/// Slots for the first layer, for inputs that are exact in fp16 and lie between -1 and 1. Rounding
/// the weights is then the only loss, and large weights make it matter; so the inputs that lose
/// most get a second slot, until little is left and the last step is full.
std::vector<Slot> slots_with_residuals(const mlp::Layer& layer);

/// Owns what a `HalfPlan` points to.
class HalfNetwork {
 public:
  /// `order` says what a kernel feeds to each slot of the first layer; its length is a multiple of
  /// 16. A head with one output is repeated in all eight columns.
  HalfNetwork(const Device& device, const mlp::Network& network, int width,
              const std::vector<Slot>& order);

  const HalfPlan& plan() const { return plan_; }

 private:
  std::vector<Buffer<__half>> weights_;
  std::vector<Buffer<float>> biases_;
  HalfPlan plan_{};
};

}  // namespace texelnet::cuda
