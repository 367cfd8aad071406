#include "mlp/training.h"

#include <fmt/core.h>

#include "core/error.h"
#include "mlp/tiling.h"

namespace texelnet::mlp {
namespace {

/// A sigmoid rounds to 1 in fp32, which must not make a loss infinite.
double bounded_log(double probability) { return std::log(std::max(probability, 1e-8)); }

double unit_loss(Activation activation, double output, double target) {
  switch (activation) {
    case Activation::softmax: return -target * bounded_log(output);
    case Activation::sigmoid:
      return -target * bounded_log(output) - (1 - target) * bounded_log(1 - output);
    case Activation::identity:
    case Activation::relu:
    case Activation::tanh: break;
  }
  return (output - target) * (output - target) / 2;
}

bool same_class(Activation activation, std::span<const float> a, std::span<const float> b) {
  if (activation == Activation::softmax) {
    return std::ranges::max_element(a) - a.begin() == std::ranges::max_element(b) - b.begin();
  }
  return std::ranges::equal(a, b, [](float x, float y) { return (x > 0.5F) == (y > 0.5F); });
}

void check_shapes(const Network& network, const Examples& examples) {
  if (examples.inputs.columns() != network.inputs() ||
      examples.targets.columns() != network.outputs() ||
      examples.targets.rows() != examples.size()) {
    throw Error(fmt::format("examples of {} inputs and {} targets do not fit a {} network",
                            examples.inputs.columns(), examples.targets.columns(),
                            network.shape()));
  }
}

}  // namespace

Evaluation evaluate(Backend& backend, const Network& network, const Examples& examples) {
  check_shapes(network, examples);
  Matrix<float> outputs(examples.size(), network.outputs());
  run_rows(*backend.load(network), examples.inputs, outputs);

  const Activation activation = network.layers().back().activation;
  double loss = 0;
  double right = 0;
  for (Index row = 0; row < examples.size(); ++row) {
    for (Index unit = 0; unit < network.outputs(); ++unit) {
      loss += unit_loss(activation, outputs(row, unit), examples.targets(row, unit));
    }
    if (same_class(activation, outputs.row(row), examples.targets.row(row))) ++right;
  }
  Evaluation evaluation{loss / double(examples.size())};
  if (activation == Activation::sigmoid || activation == Activation::softmax) {
    evaluation.accuracy = right / double(examples.size());
  }
  return evaluation;
}

Checkpoint train(Backend& backend, const TrainingTask& task, const Examples& validation,
                 std::optional<Checkpoint> resumed, const TrainingHooks& hooks) {
  if (task.examples.size() == 0) throw Error("there are no examples to train on");
  check_shapes(task.network, task.examples);
  const std::unique_ptr<Trainer> trainer = backend.make_trainer(task);
  if (trainer->precision() != backend.precision() && hooks.note)
    hooks.note("this network does not fit the fp16 kernel, so it is trained in fp32");
  if (resumed) trainer->restore(resumed->state);
  Checkpoint run = std::move(resumed).value_or(Checkpoint{});

  const Index steps = task.steps_per_epoch();
  const Index steps_per_report = 256;
  for (Index epoch = run.state.steps / steps; epoch < task.options.epochs; ++epoch) {
    for (Index done = 0; done < steps;) {
      const Index count = std::min(steps_per_report, steps - done);
      trainer->step(count);
      done += count;
      if (hooks.progress) hooks.progress(epoch * steps + done, task.options.epochs * steps);
    }
    run.state = trainer->state();
    if (!std::ranges::all_of(run.state.parameters, [](float x) { return std::isfinite(x); })) {
      throw Error(fmt::format("training diverged in epoch {}; lower the learning rate{}", epoch + 1,
                              trainer->precision() == Precision::fp16 ? ", or train in fp32" : ""));
    }

    Evaluation evaluation;
    if (validation.size() > 0) {
      evaluation =
          evaluate(backend, task.network.with_parameters(run.state.parameters), validation);
    }
    if (run.best_epoch == 0 || evaluation.loss <= run.best_loss) {
      run.best_parameters = run.state.parameters;
      run.best_loss = evaluation.loss;
      run.best_epoch = epoch + 1;
    }
    if (hooks.after_epoch) hooks.after_epoch(run, evaluation);
  }
  return run;
}

}  // namespace texelnet::mlp
