#pragma once

#include <optional>

#include "core/progress.h"
#include "mlp/trainer.h"

namespace texelnet::mlp {

struct Evaluation {
  double loss = 0;                 ///< the mean of what training minimises
  std::optional<double> accuracy;  ///< from 0 to 1, for sigmoid and softmax outputs
};

Evaluation evaluate(Backend& backend, const Network& network, const Examples& examples);

/// A run between two epochs: all that it needs to go on.
struct Checkpoint {
  TrainerState state;
  std::vector<float> best_parameters;  ///< those of the least validation loss so far
  double best_loss = 0;
  Index best_epoch = 0;  ///< from 1
  bool operator==(const Checkpoint&) const = default;
};

struct TrainingHooks {
  Progress progress;  ///< in steps
  std::function<void(const Checkpoint&, const Evaluation& validation)> after_epoch;
  std::function<void(std::string_view)> note;
};

/// Trains until the task's last epoch, from the start or from `resumed`. With no validation
/// examples, the best epoch is the last.
Checkpoint train(Backend& backend, const TrainingTask& task, const Examples& validation,
                 std::optional<Checkpoint> resumed = {}, const TrainingHooks& hooks = {});

}  // namespace texelnet::mlp
