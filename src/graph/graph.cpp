#include "graph/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.h"

namespace texelnet::graph {
namespace {

bool is_finite(const std::vector<float>& values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

bool is_valid(const Window& window) {
  const auto fits = [](int value) { return value >= 1 && value <= Graph::max_taps; };
  return fits(window.taps) && fits(window.stride) && fits(window.dilation);
}

}  // namespace

std::string_view name(Function function) {
  constexpr auto names = std::to_array<std::string_view>(
      {"relu",      "abs",           "sigmoid",  "tanh",        "silu",        "hard_swish", "gelu",
       "gelu_tanh", "erf",           "softplus", "sin",         "exp",         "log",        "add",
       "subtract",  "subtract_from", "multiply", "divide",      "divide_into", "power",      "min",
       "max",       "leaky_relu",    "elu",      "fill_missing"});
  static_assert(names.size() == function_count);
  return names.at(int(function));
}

std::string_view name(Operation operation) {
  constexpr auto names =
      std::to_array<std::string_view>({"convolution", "depthwise", "max_pool", "mean_pool", "copy",
                                       "reduce_mean", "depth_to_space", "softmax", "log_softmax"});
  static_assert(names.size() == int(Operation::log_softmax) + 1);
  return names.at(int(operation));
}

std::vector<const Input*> Pass::reads() const {
  std::vector<const Input*> all;
  all.reserve(inputs.size() + steps.size());
  for (const Input& input : inputs) all.push_back(&input);
  for (const Step& step : steps) {
    if (step.input) all.push_back(&*step.input);
  }
  return all;
}

Graph::Graph(int input_channels) : inputs_(input_channels) {
  if (inputs_ < 1 || inputs_ > max_channels)
    throw Error(fmt::format("an input has from 1 to {} channels", max_channels));
}

int Graph::input_channels(const Pass& pass) const {
  int sum = 0;
  for (const Input& input : pass.inputs) sum += channels(input.plane);
  return sum;
}

int Graph::add(Pass pass) {
  const auto require = [&](bool condition, std::string_view fault) {
    if (!condition) throw Error(fmt::format("pass {} {}", output() + 1, fault));
  };
  const Operation operation = pass.operation;
  const bool dense = operation == Operation::convolution;
  require(pass.inputs.size() == 1 || (dense && !pass.inputs.empty() && pass.inputs.size() <= 1024),
          "has the wrong number of inputs");
  for (const Input* input : pass.reads())
    require(input->plane >= 0 && input->plane <= output(), "reads a plane that does not exist yet");
  require(pass.channels >= 1 && pass.channels <= max_channels, "has too few or too many channels");
  require(is_valid(pass.x) && is_valid(pass.y), "has an impossible window");
  const Index taps = Index{pass.x.taps} * pass.y.taps;
  require(operation < Operation::copy || taps == 1, "takes a single tap");
  require(operation <= Operation::copy || (pass.x == Window{} && pass.y == Window{}),
          "takes no window");
  require(pass.block == 1 ||
              (operation == Operation::depth_to_space && pass.block > 1 && pass.block <= 256),
          "has an impossible block");
  require(operation != Operation::reduce_mean || pass.steps.empty(), "takes no steps");

  const Index depth = input_channels(pass);
  require(dense || depth == Index{pass.channels} * pass.block * pass.block,
          "does not have the channels of its input");
  const Index filters = operation <= Operation::depthwise ? pass.channels : 0;
  require(std::ssize(pass.weights) == filters * taps * (dense ? depth : 1) &&
              std::ssize(pass.biases) == filters,
          "has the wrong number of weights or biases");
  require(is_finite(pass.weights) && is_finite(pass.biases), "has weights that are not finite");
  for (const Step& step : pass.steps) {
    const int operands = int(step.input.has_value()) + int(!step.constants.empty());
    const int given = step.input ? channels(step.input->plane) : int(step.constants.size());
    require(operands == int(takes_operand(step.function)) && is_finite(step.constants) &&
                (operands == 0 || given == pass.channels || (step.input && given == 1)),
            "has a step whose operand does not fit");
  }
  passes_.push_back(std::move(pass));
  return output();
}

}  // namespace texelnet::graph
