#include "mlp/trainer.h"

#include <numbers>

namespace texelnet::mlp {

Step::Step(const TrainingTask& task, Index number)
    : rows(task.examples.size()),
      first(number % task.steps_per_epoch() * task.batch_size()),
      count(std::min(task.batch_size(), rows - first)),
      order(random_bits(task.options.seed, number / task.steps_per_epoch())) {
  const double done = double(number) / double(task.options.epochs * task.steps_per_epoch());
  const double scheduled = task.options.learning_rate * (1 + std::cos(std::numbers::pi * done)) / 2;
  rate = float(scheduled / (1 - std::pow(beta1, number + 1)));
  keep = float(1 - scheduled * task.options.weight_decay);
  square_scale = float(1 / (1 - std::pow(beta2, number + 1)));
}

TrainerState initial_state(const Network& network) {
  const std::vector<float> zeros(network.parameter_count());
  return {network.parameters(), zeros, zeros};
}

}  // namespace texelnet::mlp
