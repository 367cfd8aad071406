#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/matrix.h"
#include "mlp/activation.h"

namespace texelnet::mlp {

/// activation(weights · x + biases), with a row of weights for each unit, as PyTorch has it.
struct Layer {
  Matrix<float> weights;
  std::vector<float> biases;
  Activation activation = Activation::identity;

  Index inputs() const { return weights.columns(); }
  Index units() const { return weights.rows(); }
  bool operator==(const Layer&) const = default;
};

/// One or more layers that fit together and hold finite numbers.
class Network {
 public:
  explicit Network(std::vector<Layer> layers);

  const std::vector<Layer>& layers() const { return layers_; }
  Index inputs() const { return layers_.front().inputs(); }
  Index outputs() const { return layers_.back().units(); }

  /// The most units in any layer.
  Index widest() const;

  /// Multiply-adds for one input vector.
  Index weight_count() const;
  Index parameter_count() const;

  /// For example "41-30-1".
  std::string shape() const;

  /// For example "relu,softmax".
  std::string activations() const;

  /// Each layer's weights and then its biases, in one array.
  std::vector<float> parameters() const;
  Network with_parameters(std::span<const float> parameters) const;

  bool operator==(const Network&) const = default;

 private:
  std::vector<Layer> layers_;
};

/// A network ready to train. `sizes` starts with the inputs, so it is one longer than
/// `activations`. Weights are uniform, at He's scale before a ReLU and Glorot's otherwise.
Network random_network(std::span<const Index> sizes, std::span<const Activation> activations,
                       std::uint64_t seed);

}  // namespace texelnet::mlp
