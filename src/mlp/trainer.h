#pragma once

#include <cmath>

#include "core/random.h"
#include "core/target.h"
#include "mlp/backend.h"

namespace texelnet::mlp {

struct TrainingOptions {
  Index epochs = 100;
  Index batch_size = 128;
  float learning_rate = 0.003F;  ///< at the first step; it falls to zero along half a cosine
  float weight_decay = 0;        ///< decoupled, as in AdamW; it applies to biases too
  std::uint64_t seed = 0;        ///< picks the order of the rows in each epoch
};

/// Input vectors, and the outputs wanted for them.
struct Examples {
  MatrixView<const float> inputs, targets;
  Index size() const { return inputs.rows(); }
};

/// All that changes while a network learns, in the order of `Network::parameters`.
struct TrainerState {
  std::vector<float> parameters, mean_gradient, mean_square;
  Index steps = 0;
  bool operator==(const TrainerState&) const = default;
};

struct TrainingTask {
  Network network;  ///< the shape, and the weights to start from
  Examples examples;
  TrainingOptions options;

  Index batch_size() const { return std::min(options.batch_size, examples.size()); }
  Index steps_per_epoch() const { return divide_up(examples.size(), batch_size()); }
};

/// The rows and the constants of one step of Adam. They follow from the step's number alone, so
/// all back ends see the same batches, and a resumed run equals an unbroken one.
struct Step {
  static constexpr float beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-8F;

  Step(const TrainingTask& task, Index number);

  /// The example that is number `i` of this batch.
  TEXELNET_PORTABLE Index row(Index i) const { return shuffled(first + i, rows, order); }

  /// `sum` is the gradient of the loss, summed over the batch.
  TEXELNET_PORTABLE void update(float sum, float& parameter, float& mean, float& square) const {
    const float gradient = sum / float(count);
    mean = beta1 * mean + (1 - beta1) * gradient;
    square = beta2 * square + (1 - beta2) * gradient * gradient;
    parameter = parameter * keep - rate * mean / (sqrtf(square * square_scale) + epsilon);
  }

  Index rows, first, count;
  std::uint64_t order;
  float rate, keep, square_scale;
};

/// The derivative of the loss by an output unit's sum. Sigmoid and softmax outputs are trained on
/// cross-entropy, which cancels their slope; the others on half the squared error.
TEXELNET_PORTABLE constexpr float output_delta(Activation activation, float output, float target) {
  const bool cross_entropy = activation == Activation::sigmoid || activation == Activation::softmax;
  return (output - target) * (cross_entropy ? 1 : slope(activation, output));
}

/// Back-propagation and Adam on one device. The state stays there between calls.
class Trainer {
 public:
  virtual ~Trainer() = default;

  /// Of the products. It is fp32 for a network that does not suit its back end's fp16.
  virtual Precision precision() const { return Precision::fp32; }

  /// Learns from the next `count` batches.
  virtual void step(Index count) = 0;

  virtual TrainerState state() = 0;
  virtual void restore(const TrainerState& state) = 0;

  /// Hands the parameters to a renderer, as one row.
  virtual void publish(Target& target) = 0;
};

TrainerState initial_state(const Network& network);

}  // namespace texelnet::mlp
