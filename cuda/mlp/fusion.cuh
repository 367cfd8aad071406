#pragma once

#include <type_traits>

#include "cuda/runtime/float8.cuh"
#include "mlp/network.h"

/// What the fused kernels ask of a network. They see it as hidden layers, all padded to one width
/// that is a template parameter, and a head with any number of outputs.
namespace texelnet::cuda {

constexpr int max_fused_layers = 12;

/// 32, 64, 128 or 256; 0 if the network cannot be fused.
inline int fused_width(const mlp::Network& network) {
  const std::vector<mlp::Layer>& layers = network.layers();
  if (layers.size() < 2 || layers.size() > max_fused_layers) return 0;
  int width = 32;
  for (std::size_t i = 0; i + 1 < layers.size(); ++i) {
    if (layers[i].activation == mlp::Activation::softmax || layers[i].units() > 256) return 0;
    while (width < layers[i].units()) width *= 2;
  }
  return network.inputs() <= 4096 && network.outputs() <= 256 ? width : 0;
}

/// The whole block copies, and must then meet at a barrier.
__device__ inline void copy_to_shared(const float4* from, int count, float4* shared) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) shared[i] = from[i];
}

/// Calls `function` with the width as a compile-time constant.
template <class Function>
auto with_width(int width, Function function) {
  switch (width) {
    case 32: return function(std::integral_constant<int, 32>{});
    case 64: return function(std::integral_constant<int, 64>{});
    case 128: return function(std::integral_constant<int, 128>{});
    default: return function(std::integral_constant<int, 256>{});
  }
}

}  // namespace texelnet::cuda
