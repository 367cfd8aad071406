#include "graph/activation_match.h"

#include <algorithm>
#include <cmath>

namespace texelnet::graph {
namespace {

/// Close together where activations bend, and far enough out to meet any clipping.
std::vector<float> test_arguments() {
  std::vector<float> arguments{0, 1e2F, -1e2F, 1e4F, -1e4F, 1e10F, -1e10F};
  for (int i = -16; i <= 16; ++i) {
    arguments.push_back(std::exp2(float(i) / 4));
    arguments.push_back(-arguments.back());
  }
  return arguments;
}

}  // namespace

std::optional<std::vector<Step>> matching_activation(
    int channels, const std::function<float(int, float)>& function) {
  constexpr float far = 1024;  // here all of the activations below are straight lines
  const std::vector<float> arguments = test_arguments();
  for (const Function candidate : {Function::leaky_relu, Function::silu, Function::hard_swish,
                                   Function::gelu, Function::gelu_tanh}) {
    Step activation{candidate};
    Step scaling{Function::multiply};
    bool agrees = true;
    for (int c = 0; c < channels && agrees; ++c) {
      const float scale = function(c, far) / far;
      const float slope = function(c, -far) / -far / scale;
      agrees = std::isfinite(scale) && std::isfinite(slope) &&
               std::ranges::all_of(arguments, [&](float x) {
                 const float error = function(c, x) - scale * apply(candidate, x, slope);
                 return std::abs(error) <= 1e-6F * std::abs(scale * x) * (1 + std::abs(slope));
               });
      scaling.constants.push_back(scale);
      if (takes_operand(candidate)) activation.constants.push_back(slope);
    }
    if (agrees) return std::vector{activation, scaling};
  }
  return {};
}

}  // namespace texelnet::graph
