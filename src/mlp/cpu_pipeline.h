#pragma once

#include <array>

#include "mlp/cpu_kernels.h"
#include "mlp/network.h"

namespace texelnet::mlp::cpu {

/// One thread's way through the layers: a block of samples stays in its cache from first to last.
class Pipeline {
 public:
  explicit Pipeline(const Network& network)
      : network_(network),
        offsets_(block_offsets(network.widest())),
        blocks_{Block(network.widest()), Block(network.widest())} {}

  /// Input k of sample s is values[offsets[k] + s].
  Block& run(const float* values, std::span<const Index> offsets) {
    for (const Layer& layer : network_.layers()) {
      std::swap(blocks_[0], blocks_[1]);
      multiply({layer.weights.values().data(), layer.inputs(), 1, layer.biases.data(),
                layer.units(), layer.activation, values, offsets, blocks_[0].row(0)});
      values = blocks_[0].row(0);
      offsets = std::span(offsets_).first(layer.units());
    }
    return blocks_[0];
  }

 private:
  const Network& network_;
  std::vector<Index> offsets_;
  std::array<Block, 2> blocks_;
};

}  // namespace texelnet::mlp::cpu
