#pragma once

#include <optional>

#include "cuda/mlp/fusion.cuh"

namespace texelnet::cuda {

/// Where the fused training kernel finds everything. A *step* is 16 inputs or units; every layer is
/// padded with zeros to whole steps.
struct TrainingPlan {
  /// A matrix in shared memory with a row for each example, in halves. A stride is an odd multiple
  /// of 8, which spreads eight rows over all banks.
  struct Columns {
    int offset, stride;  ///< the matrix starts at `offset` times the rows of a block
  };
  struct Layer {
    int input_steps, unit_steps, units;
    mlp::Activation activation;
    Columns inputs, outputs, deltas;  ///< the head's outputs are its sums, as floats
    int forward, backward;  ///< its weights and their transpose among the fp16 copies, in fragments
    int biases;             ///< among the padded biases
    int gradient, bias_gradient;  ///< in a block's partial gradient
  };

  Layer layers[max_fused_layers];
  int count;
  int record_pieces;  ///< of 16 bytes in an example: its inputs in fp16, then its targets in fp32
  int row_halves;     ///< of shared memory, for one example
  int fp16_weights, padded_biases, gradient_size;

  TEXELNET_PORTABLE const Layer& head() const { return layers[count - 1]; }
};

/// What a cell of the gradient belongs to. A place that does not apply is -1.
struct alignas(16) GradientCell {
  int parameter = -1;               ///< in the order of `Network::parameters`
  int forward = -1, backward = -1;  ///< the two fp16 copies of a weight
  int bias = -1;
};

/// None if the network is too deep or too large, or has a softmax before its last layer.
std::optional<TrainingPlan> plan_training(const mlp::Network& network);

std::vector<GradientCell> gradient_cells(const TrainingPlan& plan, const mlp::Network& network);

}  // namespace texelnet::cuda
