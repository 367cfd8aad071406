#pragma once

#include <deque>
#include <optional>

#include "cuda/graph/tiled.h"
#include "cuda/runtime/buffer.h"

namespace texelnet::cuda::passes {

/// The numbers of one pass in the device's memory. Biases and constants are padded to whole groups.
/// A pass with one quad of outputs has it in all four places of its group, so that each lane of the
/// tiled kernel can finish other cells. A single channel fills its quad.
struct PassWeights {
  /// For a convolution that the tiled kernel can take.
  std::optional<Filters> filters;
  /// With `filters`: where each input starts in a cell of the tile, and where the last one ends.
  std::vector<int> first_quads;

  /// For any other convolution, in the order tap, quad of the inputs, output quad, input channel.
  /// For a depthwise one, in the order tap, quad.
  const float4* direct = nullptr;
  int direct_quads = 0;  ///< the output quads of `direct`

  const float4* biases = nullptr;
  std::vector<const float4*> constants;  ///< for each step; null if it has none
};

/// Whether every convolution's weights keep their digits in fp16.
bool fits_half(const graph::Graph& graph);

class Weights {
 public:
  Weights(const Device& device, const graph::Graph& graph, bool in_half, Index shared_bytes);

  bool in_half() const { return in_half_; }
  const PassWeights& operator[](int pass) const { return passes_[pass]; }

 private:
  template <class Chunk, class T>
  const Chunk* upload(const Device& device, const std::vector<T>& values);

  bool in_half_;
  std::deque<Buffer<char>> memory_;
  std::vector<PassWeights> passes_;
};

}  // namespace texelnet::cuda::passes
