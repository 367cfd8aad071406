#include "cuda/mlp/training_plan.h"

namespace texelnet::cuda {
namespace {

/// Each block writes a whole gradient, which costs a larger network more than fusion saves.
constexpr Index most_parameters = 1 << 20;

int steps_in(Index values) { return int(divide_up(values, 16)); }

/// Among the halves of the operands B of mma.m16n8k16. A lane holds 16 bytes of 16 x 16 weights.
int operand_place(int column, int depth, int depth_steps) {
  const int lane = column % 8 * 4 + depth % 8 / 2;
  return ((column / 16 * depth_steps + depth / 16) * 32 + lane) * 8 + column % 16 / 8 * 4 +
         depth % 16 / 8 * 2 + depth % 2;
}

/// Among the floats of its sums. A lane holds 16 bytes of 16 units x 8 inputs.
int sum_place(int unit, int input, int input_steps) {
  const int lane = unit % 8 * 4 + input % 8 / 2;
  return ((unit / 16 * 2 * input_steps + input / 8) * 32 + lane) * 4 + unit % 16 / 8 * 2 +
         input % 2;
}

}  // namespace

std::optional<TrainingPlan> plan_training(const mlp::Network& network) {
  if (network.layers().size() > max_fused_layers || network.parameter_count() > most_parameters)
    return std::nullopt;
  TrainingPlan plan{};
  const auto take = [](int& used, int count) { return (used += count) - count; };
  const auto columns = [&](int halves) {
    const int stride = round_up(halves, 8) | 8;
    return TrainingPlan::Columns{take(plan.row_halves, stride), stride};
  };
  plan.record_pieces = 2 * steps_in(network.inputs()) + int(divide_up(network.outputs(), 4));
  TrainingPlan::Columns inputs = columns(8 * plan.record_pieces);
  for (const mlp::Layer& layer : network.layers()) {
    const bool head = &layer == &network.layers().back();
    if (!head && layer.activation == mlp::Activation::softmax) return std::nullopt;
    const int input_steps = steps_in(layer.inputs()), unit_steps = steps_in(layer.units());
    const int units = int(layer.units()), weights = 256 * input_steps * unit_steps;
    const TrainingPlan::Columns outputs = columns(head ? 2 * units : 16 * unit_steps);
    plan.layers[plan.count] = {input_steps,
                               unit_steps,
                               units,
                               layer.activation,
                               std::exchange(inputs, outputs),
                               outputs,
                               columns(16 * unit_steps),
                               take(plan.fp16_weights, weights),
                               take(plan.fp16_weights, plan.count == 0 ? 0 : weights),
                               take(plan.padded_biases, 16 * unit_steps),
                               take(plan.gradient_size, weights),
                               take(plan.gradient_size, 16 * unit_steps)};
    ++plan.count;
  }
  return plan;
}

std::vector<GradientCell> gradient_cells(const TrainingPlan& plan, const mlp::Network& network) {
  std::vector<GradientCell> cells(plan.gradient_size);
  int parameter = 0;
  for (int number = 0; number < plan.count; ++number) {
    const TrainingPlan::Layer& layer = plan.layers[number];
    for (int unit = 0; unit < layer.units; ++unit) {
      for (int input = 0; input < network.layers()[number].inputs(); ++input) {
        cells[layer.gradient + sum_place(unit, input, layer.input_steps)] = {
            parameter++, layer.forward + operand_place(unit, input, layer.input_steps),
            number == 0 ? -1 : layer.backward + operand_place(input, unit, layer.unit_steps)};
      }
    }
    for (int unit = 0; unit < layer.units; ++unit) {
      cells[layer.bias_gradient + unit] = {.parameter = parameter++, .bias = layer.biases + unit};
    }
  }
  return cells;
}

}  // namespace texelnet::cuda
