#include "mlp/network.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/random.h"

namespace texelnet::mlp {
namespace {

bool all_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace

Network::Network(std::vector<Layer> layers) : layers_(std::move(layers)) {
  if (layers_.empty()) throw Error("the network has no layers");
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    if (layer.weights.empty()) throw Error(fmt::format("layer {} has no weights", i + 1));
    if (std::ssize(layer.biases) != layer.units()) {
      throw Error(fmt::format("layer {} has {} units but {} biases", i + 1, layer.units(),
                              layer.biases.size()));
    }
    if (i > 0 && layer.inputs() != layers_[i - 1].units()) {
      throw Error(fmt::format("layer {} takes {} values, but layer {} gives {}", i + 1,
                              layer.inputs(), i, layers_[i - 1].units()));
    }
    if (!all_finite(layer.weights.values()) || !all_finite(layer.biases)) {
      throw Error(fmt::format("layer {} holds NaN or infinity", i + 1));
    }
  }
}

Index Network::widest() const {
  return std::ranges::max_element(layers_, {}, &Layer::units)->units();
}

Index Network::weight_count() const {
  Index count = 0;
  for (const Layer& layer : layers_) count += layer.weights.size();
  return count;
}

Index Network::parameter_count() const {
  Index count = weight_count();
  for (const Layer& layer : layers_) count += layer.units();
  return count;
}

std::string Network::shape() const {
  std::string text = std::to_string(inputs());
  for (const Layer& layer : layers_) text += fmt::format("-{}", layer.units());
  return text;
}

std::string Network::activations() const {
  std::string text;
  for (const Layer& layer : layers_) text += fmt::format(",{}", name(layer.activation));
  return text.substr(1);
}

std::vector<float> Network::parameters() const {
  std::vector<float> all;
  for (const Layer& layer : layers_) {
    all.insert(all.end(), layer.weights.values().begin(), layer.weights.values().end());
    all.insert(all.end(), layer.biases.begin(), layer.biases.end());
  }
  return all;
}

Network Network::with_parameters(std::span<const float> parameters) const {
  if (std::ssize(parameters) != parameter_count()) {
    throw Error(fmt::format("{} parameters do not fit a {} network", parameters.size(), shape()));
  }
  std::vector<Layer> layers = layers_;
  for (Layer& layer : layers) {
    for (const std::span<float> part : {layer.weights.values(), std::span(layer.biases)}) {
      std::ranges::copy(parameters.first(part.size()), part.begin());
      parameters = parameters.subspan(part.size());
    }
  }
  return Network(std::move(layers));
}

Network random_network(std::span<const Index> sizes, std::span<const Activation> activations,
                       std::uint64_t seed) {
  if (sizes.size() != activations.size() + 1) {
    throw UsageError(fmt::format("{} layers need as many activations, not {}", sizes.size() - 1,
                                 activations.size()));
  }
  std::vector<Layer> layers;
  for (std::size_t i = 0; i < activations.size(); ++i) {
    const Index inputs = sizes[i];
    const Index units = sizes[i + 1];
    const Index fan = activations[i] == Activation::relu ? inputs : inputs + units;
    const float bound = std::sqrt(6.0F / float(fan));
    Layer layer{Matrix<float>(units, inputs), std::vector<float>(units), activations[i]};
    Random random(seed, i);
    for (float& weight : layer.weights.values()) weight = random.uniform(-bound, bound);
    layers.push_back(std::move(layer));
  }
  return Network(std::move(layers));
}

}  // namespace texelnet::mlp
