#include "io/model/sequential.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::io {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Pads each number with zeros, so that "2" sorts before "10".
std::string sort_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const auto digits = std::size_t(std::ranges::find_if_not(name, is_digit) - name.begin());
    key += digits == 0 ? std::string(1, name[0]) : fmt::format("{:0>12}", name.substr(0, digits));
    name.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

/// A name's letters, without its numbers and dots.
std::string stem(std::string name) {
  std::erase_if(name, [](char letter) { return is_digit(letter) || letter == '.'; });
  return name;
}

/// What comes before "weight" in the name of each layer's matrix, in order.
std::vector<std::string> layer_prefixes(const Safetensors& file) {
  std::vector<std::string> prefixes;
  for (const auto& [name, tensor] : file.tensors) {
    const std::string prefix = name.substr(0, name.rfind('.') + 1);
    const auto weights = file.tensors.find(prefix + "weight");
    if ((name != prefix + "weight" && name != prefix + "bias") || weights == file.tensors.end() ||
        weights->second.shape.size() != 2) {
      throw Error(fmt::format("the tensor {} is not part of a Linear layer", excerpt(name)));
    }
    if (name == prefix + "weight") prefixes.push_back(prefix);
  }
  std::ranges::sort(prefixes, {}, sort_key);
  for (const std::string& prefix : prefixes) {
    if (stem(prefix) != stem(prefixes[0])) {
      throw Error(
          fmt::format("the names {} and {} do not show which layer is first; export to ONNX",
                      excerpt(prefixes[0] + "weight"), excerpt(prefix + "weight")));
    }
  }
  return prefixes;
}

}  // namespace

mlp::Network decode_sequential(const Safetensors& file,
                               const std::vector<mlp::Activation>& activations) {
  const std::vector<std::string> prefixes = layer_prefixes(file);
  if (activations.size() != prefixes.size()) {
    throw Error(
        fmt::format("its {} layers need one activation each, the last included, such as "
                    "--activations relu,identity",
                    prefixes.size()));
  }
  std::vector<mlp::Layer> layers;
  for (const std::string& prefix : prefixes) {
    const Tensor& weights = file.tensor(prefix + "weight");
    if (weights.values.empty())
      throw Error(fmt::format("the tensor {} is empty", excerpt(prefix + "weight")));
    const bool has_biases = file.tensors.contains(prefix + "bias");
    layers.push_back(
        {weights.to_matrix(),
         has_biases ? file.tensor(prefix + "bias").values : std::vector<float>(weights.shape[0]),
         activations[layers.size()]});
  }
  return mlp::Network(std::move(layers));
}

}  // namespace texelnet::io
