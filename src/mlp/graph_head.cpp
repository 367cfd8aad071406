#include "mlp/graph_head.h"

#include "core/error.h"

namespace texelnet::mlp {
namespace {

std::vector<graph::Step> head_steps(Activation activation) {
  switch (activation) {
    case Activation::identity: return {};
    case Activation::relu: return {{graph::Function::relu}};
    case Activation::sigmoid: return {{graph::Function::sigmoid}};
    case Activation::tanh: return {{graph::Function::tanh}};
    case Activation::softmax: break;
  }
  throw Error("a softmax cannot be part of a graph's head");
}

graph::Pass head_pass(const graph::Graph& graph, int plane, const Layer& layer) {
  return {.channels = int(layer.units()),
          .width = graph.width(plane),
          .height = graph.height(plane),
          .inputs = {graph.whole(plane)},
          .weights = {layer.weights.values().begin(), layer.weights.values().end()},
          .biases = layer.biases,
          .steps = head_steps(layer.activation)};
}

/// The layer that pass `number` is, if it is one and reads just the plane before it.
std::optional<Layer> head_layer(const graph::Graph& graph, int number) {
  graph::Pass pass = graph.passes()[number];
  Layer layer{{pass.channels, graph.channels(number)}, pass.biases};
  if (std::ssize(pass.weights) != layer.weights.size()) return {};
  std::ranges::copy(pass.weights, layer.weights.values().begin());
  pass.border = graph::Border::zero;  // A single tap never reaches it.
  for (const Activation activation :
       {Activation::identity, Activation::relu, Activation::sigmoid, Activation::tanh}) {
    layer.activation = activation;
    if (pass == head_pass(graph, number, layer)) return layer;
  }
  return {};
}

/// Works back from one output, and keeps the units that something kept has a weight for.
Network head_of_output(std::vector<Layer> layers, Index output) {
  std::vector<Index> units{output};
  for (Index depth = std::ssize(layers) - 1; depth >= 0; --depth) {
    const Layer& all = layers[depth];
    std::vector<Index> inputs;
    for (Index k = 0; k < all.inputs(); ++k) {
      if (depth == 0 || std::ranges::any_of(units, [&](Index u) { return all.weights(u, k) != 0; }))
        inputs.push_back(k);
    }
    if (inputs.empty()) inputs = {0};
    Layer kept{{std::ssize(units), std::ssize(inputs)}, {}, all.activation};
    for (Index u = 0; u < kept.units(); ++u) {
      kept.biases.push_back(all.biases[units[u]]);
      for (Index k = 0; k < kept.inputs(); ++k)
        kept.weights(u, k) = all.weights(units[u], inputs[k]);
    }
    layers[depth] = std::move(kept);
    units = std::move(inputs);
  }
  return Network(std::move(layers));
}

/// First layers share their inputs. In later ones, each head reads only its own units.
Layer layers_side_by_side(std::span<const Network> heads, std::size_t depth) {
  Index units = 0;
  Index inputs = 0;
  for (const Network& head : heads) {
    units += head.layers()[depth].units();
    inputs = (depth == 0 ? 0 : inputs) + head.layers()[depth].inputs();
  }
  Layer all{{units, inputs}, {}, heads[0].layers()[depth].activation};
  for (Index left = 0; const Network& head : heads) {
    const Layer& own = head.layers()[depth];
    copy(own.weights.view(),
         all.weights.view().block({left, std::ssize(all.biases), own.inputs(), own.units()}));
    all.biases.insert(all.biases.end(), own.biases.begin(), own.biases.end());
    if (depth > 0) left += own.inputs();
  }
  return all;
}

}  // namespace

HeadedGraph split_head(const graph::Graph& graph) {
  std::vector<Layer> layers;
  int trunk_passes = graph.output();
  for (; trunk_passes > 1; --trunk_passes) {
    std::optional<Layer> layer = head_layer(graph, trunk_passes - 1);
    if (!layer) break;
    layers.insert(layers.begin(), std::move(*layer));
  }
  HeadedGraph parts{graph::Graph(graph.channels(0)), {}};
  for (int number = 0; number < trunk_passes; ++number) parts.trunk.add(graph.passes()[number]);
  for (Index output = 0; !layers.empty() && output < layers.back().units(); ++output)
    parts.heads.push_back(head_of_output(layers, output));
  return parts;
}

graph::Graph join_head(HeadedGraph parts) {
  graph::Graph& graph = parts.trunk;
  for (std::size_t depth = 0; depth < parts.heads.at(0).layers().size(); ++depth)
    graph.add(head_pass(graph, graph.output(), layers_side_by_side(parts.heads, depth)));
  return std::move(graph);
}

}  // namespace texelnet::mlp
