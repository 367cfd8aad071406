#include "io/model/onnx_layers.h"

#include <algorithm>

#include "graph/pass_algebra.h"
#include "mlp/network_builder.h"

namespace texelnet::io {
namespace {

/// The widest input for which a step without a matrix is worth a layer of its own.
constexpr Index widest_identity = 4096;

std::optional<mlp::Activation> activation_of(const graph::Pass& pass) {
  if (pass.operation == graph::Operation::softmax) return mlp::Activation::softmax;
  if (pass.operation != graph::Operation::copy || pass.steps.size() != 1) return {};
  switch (pass.steps[0].function) {
    case graph::Function::relu: return mlp::Activation::relu;
    case graph::Function::sigmoid: return mlp::Activation::sigmoid;
    case graph::Function::tanh: return mlp::Activation::tanh;
    default: return {};
  }
}

/// Whether the pass is scikit-learn's Concat(1 - p, p) of a sigmoid p.
bool is_complement(const PassWriter& passes, const graph::Pass& pass) {
  if (pass.inputs.size() != 2 || pass.weights != std::vector<float>{1, 0, 0, 1}) return false;
  const int rest = pass.inputs[0].plane;
  const int p = pass.inputs[1].plane;
  const auto scaling = passes.scalings().find(rest);
  return scaling != passes.scalings().end() && scaling->second.factors == std::vector{-1.0} &&
         scaling->second.offsets == std::vector{1.0} && p > 0 &&
         passes.graph().passes()[rest - 1].inputs[0].plane == p &&
         activation_of(passes.graph().passes()[p - 1]) == mlp::Activation::sigmoid;
}

/// Whether the offsets that the chain starts with are too large to fold into its first matrix, as
/// the mean of a column of timestamps is.
bool starts_with_large_offsets(const PassWriter& passes, const std::vector<int>& chain) {
  const auto scaling = passes.scalings().find(chain[0]);
  if (scaling == passes.scalings().end() || scaling->second.factors != std::vector{1.0})
    return false;
  std::vector<double> offsets = scaling->second.offsets;
  offsets.resize(passes.graph().channels(0), offsets[0]);
  for (const int plane : chain) {
    const graph::Pass& pass = passes.graph().passes()[plane - 1];
    if (!passes.scalings().contains(plane)) return loses_precision(pass, offsets);
    const std::vector<double>& factors = passes.scalings().at(plane).factors;
    for (std::size_t i = 0; i < offsets.size(); ++i) offsets[i] *= factors[i % factors.size()];
  }
  return false;
}

}  // namespace

std::optional<mlp::Network> as_layers(const PassWriter& passes, int plane) {
  const graph::Graph& graph = passes.graph();
  std::vector<int> chain;
  for (; plane > 0; plane = graph.passes()[plane - 1].inputs.back().plane) chain.push_back(plane);
  std::ranges::reverse(chain);
  if (chain.empty()) return {};
  const bool keeps_offsets = starts_with_large_offsets(passes, chain);
  if (keeps_offsets && graph.channels(0) > widest_identity) return {};

  mlp::NetworkBuilder builder(graph.channels(0));
  for (const int link : chain) {
    const graph::Pass& pass = graph.passes()[link - 1];
    if (const auto scaling = passes.scalings().find(link); scaling != passes.scalings().end()) {
      const bool stands_alone = keeps_offsets && link == chain[0];
      builder.scale(scaling->second.factors, scaling->second.offsets);
      if (stands_alone) builder.close_layer();
    } else if (const std::optional<mlp::Activation> activation = activation_of(pass)) {
      builder.activate(*activation);
    } else if (is_complement(passes, pass)) {
      builder.add_complement();
    } else if (pass.operation == graph::Operation::convolution && pass.inputs.size() == 1) {
      Matrix<float> weights(pass.channels, graph.input_channels(pass));
      std::ranges::copy(pass.weights, weights.values().begin());
      builder.multiply(std::move(weights));
    } else {
      return {};
    }
  }
  return builder.finish();
}

}  // namespace texelnet::io
