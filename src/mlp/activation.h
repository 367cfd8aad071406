#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/portable.h"

namespace texelnet::mlp {

/// The values are also those of shaders/activation.glsl. Switches over these have no default case,
/// so a new one fails to compile until every back end has it.
enum class Activation { identity, relu, sigmoid, tanh, softmax };

std::string_view name(Activation activation);

/// Reads a list such as "relu,sigmoid", in any letter case.
std::vector<Activation> parse_activations(std::string_view list);

/// The same for a user's option: it may be empty, and a mistake is a `UsageError`.
std::vector<Activation> parse_activations_option(std::string_view list);

/// The derivative of an element-wise activation, from its output.
TEXELNET_PORTABLE constexpr float slope(Activation activation, float output) {
  switch (activation) {
    case Activation::relu: return output > 0 ? 1.0F : 0.0F;
    case Activation::sigmoid: return output * (1 - output);
    case Activation::tanh: return 1 - output * output;
    case Activation::identity:
    case Activation::softmax: break;
  }
  return 1;
}

}  // namespace texelnet::mlp
