#include "mlp/picture_graph.h"

#include <fmt/core.h>

#include <array>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "graph/plan.h"

namespace texelnet::mlp {
namespace {

using graph::Extent;
using graph::Graph;

constexpr std::array<float, 3> luma_weights{0.299F, 0.587F, 0.114F};

/// A side that is large enough for any network's windows.
constexpr int ample_side = 1024;

/// The extent for an input of another size.
Extent substituted(const Extent& extent, const Extent& width, const Extent& height) {
  std::vector<Extent> stack;
  for (const auto& [symbol, number] : extent.terms()) {
    if (symbol == Extent::Symbol::number) {
      stack.emplace_back(number);
    } else if (symbol == Extent::Symbol::width || symbol == Extent::Symbol::height) {
      stack.push_back(symbol == Extent::Symbol::width ? width : height);
    } else if (symbol == Extent::Symbol::floor) {
      stack.back() = stack.back().floor();
    } else {
      stack.end()[-2] = Extent::combine(symbol, stack.end()[-2], stack.back());
      stack.pop_back();
    }
  }
  return stack.back();
}

/// Adds the passes of `network`, which takes the output of `graph` as its input.
void append_network(Graph& graph, const Graph& network) {
  const int first = graph.output();
  const auto resize = [&](auto&... extents) {
    ((extents = substituted(extents, graph.width(first), graph.height(first))), ...);
  };
  const auto move = [&](graph::Input& input) {
    input.plane += first;
    for (graph::Resampling* axis : {&input.x, &input.y})
      resize(axis->length, axis->scale, axis->offset, axis->divisor);
  };
  for (graph::Pass pass : network.passes()) {
    resize(pass.width, pass.height, pass.x.start, pass.y.start);
    std::ranges::for_each(pass.inputs, move);
    for (graph::Step& step : pass.steps) {
      if (step.input) move(*step.input);
    }
    graph.add(std::move(pass));
  }
}

/// Pads or crops the output at its right and bottom edges.
void append_frame(Graph& graph, const Extent& width, const Extent& height) {
  const int last = graph.output();
  graph.add({.operation = graph::Operation::copy,
             .channels = graph.channels(last),
             .width = width,
             .height = height,
             .inputs = {graph.whole(last)},
             .border = graph::Border::edge});
}

/// A pass that mixes the channels of the output, cell by cell.
graph::Pass channel_mix(const Graph& graph, int channels, std::vector<float> weights) {
  const int last = graph.output();
  return {.channels = channels,
          .width = graph.width(last),
          .height = graph.height(last),
          .inputs = {graph.whole(last)},
          .weights = std::move(weights),
          .biases = std::vector(channels, 0.0F)};
}

void append_mask(Graph& graph, float threshold) {
  const int channels = graph.channels(graph.output());
  graph::Pass pass = channel_mix(graph, 3, std::vector(Index{3} * channels, 0.0F));
  for (Index colour = 0; colour < 3; ++colour) pass.weights[colour * channels] = -1;
  // The sum is positive up to the threshold itself, and the steps make 1 of anything positive.
  std::ranges::fill(pass.biases, std::nextafter(threshold, INFINITY));
  pass.steps = {{graph::Function::relu},
                {graph::Function::multiply, std::vector(3, 1e30F)},
                {graph::Function::min, std::vector(3, 1.0F)}};
  graph.add(std::move(pass));
}

/// Gives the output, a luma, the colour of the input.
void append_colour(Graph& graph) {
  std::vector<float> weights;
  for (int colour = 0; colour < 3; ++colour) {
    weights.push_back(1);
    for (int i = 0; i < 3; ++i) weights.push_back(float(i == colour) - luma_weights.at(i));
  }
  graph::Pass pass = channel_mix(graph, 3, std::move(weights));
  const auto centred = [](const Extent& from, const Extent& to) {
    return graph::Resampling{to, 2 * from, from - to, 2 * to};
  };
  pass.inputs.push_back({0, centred(graph.width(0), pass.width),
                         centred(graph.height(0), pass.height), graph::Filter::linear});
  graph.add(std::move(pass));
}

/// Adds a pass with the activation of its layer.
void append_activated(Graph& graph, graph::Pass pass, Activation activation) {
  switch (activation) {
    case Activation::relu: pass.steps = {{graph::Function::relu}}; break;
    case Activation::sigmoid: pass.steps = {{graph::Function::sigmoid}}; break;
    case Activation::tanh: pass.steps = {{graph::Function::tanh}}; break;
    case Activation::identity:
    case Activation::softmax: break;
  }
  const int plane = graph.add(std::move(pass));
  if (activation != Activation::softmax) return;
  graph.add({graph::Operation::softmax,
             graph.channels(plane),
             graph.width(plane),
             graph.height(plane),
             {graph.whole(plane)}});
}

/// Spreads a first layer's weights over the square that holds the taps.
void spread_over_window(graph::Pass& pass, const ImageModel& model) {
  const int reach = model.reach();
  const int side = 2 * reach + 1;
  const std::vector<float> by_tap =
      std::exchange(pass.weights, std::vector(Index{pass.channels} * side * side, 0.0F));
  pass.x = pass.y = {side, 1, 1, -reach};
  pass.border = graph::Border::edge;
  auto weight = by_tap.begin();
  for (Index unit = 0; unit < pass.channels; ++unit) {
    for (const Tap& tap : model.taps()) {
      pass.weights[(unit * side + tap.y + reach) * side + tap.x + reach] +=
          *weight * (grey_value(255) - grey_value(0));
      pass.biases[unit] += *weight++ * grey_value(0);
    }
  }
}

}  // namespace

GraphModel as_graph_model(const ImageModel& model) {
  if (!model.is_plain()) throw Error("it has stages, which no graph of passes can hold");
  Graph graph(1);
  for (const Layer& layer : model.network().layers()) {
    graph::Pass pass = channel_mix(graph, int(layer.units()),
                                   {layer.weights.values().begin(), layer.weights.values().end()});
    pass.biases = layer.biases;
    if (graph.output() == 0) spread_over_window(pass, model);
    append_activated(graph, std::move(pass), layer.activation);
  }
  return {.graph = std::move(graph), .page = PageSection{model.threshold()}};
}

std::optional<int> size_multiple(const Graph& network) {
  for (int multiple = 1; multiple <= 256; ++multiple) {
    try {
      for (int step = 0; step < 4; ++step) {
        const int side = round_up(ample_side, multiple) + step * multiple;
        graph::make_plan(network, side, side);
      }
      return multiple;
    } catch (const Error&) {
      continue;
    }
  }
  return {};
}

Graph any_size_graph(const Graph& network) {
  const int multiple = size_multiple(network).value_or(1);
  if (multiple == 1) return network;
  const auto padded = [&](const Extent& side) {
    return ((side + (multiple - 1)) / multiple).floor() * multiple;
  };
  // From one multiple to the next, the output grows in proportion.
  const auto cropped = [&](const Extent& output, const Extent& side) {
    const int base = round_up(ample_side, multiple);
    const int size = output.evaluate(base, base);
    const int growth = output.evaluate(Index{2} * base, Index{2} * base) - size;
    const int common = std::gcd(growth, base);
    const int numerator = growth / common;
    const int denominator = base / common;
    if (growth == 0) return Extent(size);
    return ((side * numerator + (denominator - 1)) / denominator).floor() + (size - growth);
  };
  Graph graph(network.channels(0));
  append_frame(graph, padded(Extent::width()), padded(Extent::height()));
  append_network(graph, network);
  append_frame(graph, cropped(network.width(network.output()), Extent::width()),
               cropped(network.height(network.output()), Extent::height()));
  return graph;
}

Graph picture_graph(const GraphModel& model) {
  const auto is_picture = [](Index channels) { return channels == 1 || channels == 3; };
  if (model.takes_rows()) throw Error("the network takes the rows of a table, and no pictures");
  if (!is_picture(model.inputs()) || !(model.page || is_picture(model.outputs()))) {
    throw Error(fmt::format("a picture has 1 or 3 channels, and the network takes {} and gives {}",
                            model.inputs(), model.outputs()));
  }
  Graph graph(3);
  if (model.inputs() == 1)
    graph.add(channel_mix(graph, 1, {luma_weights.begin(), luma_weights.end()}));
  append_network(graph, any_size_graph(model.graph));
  if (model.page) {
    append_mask(graph, model.page->threshold);
  } else if (model.outputs() == 1 && model.inputs() == 1) {
    append_colour(graph);
  } else if (model.outputs() == 1) {
    graph.add(channel_mix(graph, 3, {1, 1, 1}));
  }
  return graph;
}

}  // namespace texelnet::mlp
