#include "mlp/activation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::mlp {
namespace {

constexpr std::array<std::string_view, 5> names{"identity", "relu", "sigmoid", "tanh", "softmax"};

}  // namespace

std::string_view name(Activation activation) { return names.at(std::size_t(activation)); }

std::vector<Activation> parse_activations(std::string_view list) {
  std::vector<Activation> activations;
  for (const std::string_view word : split(list, ",")) {
    const auto* found = std::ranges::find(names, lower_case(word));
    if (found == names.end()) {
      throw Error(fmt::format("unknown activation {}; the choices are {}", excerpt(word),
                              fmt::join(names, ", ")));
    }
    activations.push_back(Activation(found - names.begin()));
  }
  return activations;
}

std::vector<Activation> parse_activations_option(std::string_view list) {
  try {
    return list.empty() ? std::vector<Activation>() : parse_activations(list);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace texelnet::mlp
