#pragma once

#include "core/random.h"
#include "graph/graph.h"

namespace texelnet::test {

/// Builds a network of convolutions with seeded weights. Each pass reads the last plane.
class GraphBuilder {
 public:
  explicit GraphBuilder(int channels) : graph_(channels) {}

  const graph::Graph& graph() const { return graph_; }

  /// A pass with no window, of the last plane's size.
  graph::Pass pass(graph::Operation operation) const {
    const int last = graph_.output();
    return {operation,
            graph_.channels(last),
            graph_.width(last),
            graph_.height(last),
            {graph_.whole(last)}};
  }

  GraphBuilder& add(graph::Pass made) {
    graph_.add(std::move(made));
    return *this;
  }

  GraphBuilder& convolve(int channels, int taps, std::vector<graph::Step> steps = {},
                         int stride = 1) {
    graph::Pass made = pass(graph::Operation::convolution);
    const int fan_in = made.channels * taps * taps;
    const float bound = std::sqrt(3 / float(fan_in));
    made.channels = channels;
    const int reach = taps / 2;
    made.x = made.y = {taps, stride, 1, -reach};
    for (graph::Extent* side : {&made.width, &made.height})
      *side = ((*side + (stride - 1)) / stride).floor();
    made.weights.resize(Index{channels} * fan_in);
    made.biases.resize(channels);
    for (float& weight : made.weights) weight = random_.uniform(-bound, bound);
    for (float& bias : made.biases) bias = random_.uniform(-0.5F, 0.5F);
    made.steps = std::move(steps);
    return add(std::move(made));
  }

  /// A step that adds a plane, enlarged `factor` times to the input's size.
  static graph::Step skip(int plane, int factor = 1) {
    return {graph::Function::add,
            {},
            graph::Input{plane,
                         {graph::Extent::width(), 1, 0, factor},
                         {graph::Extent::height(), 1, 0, factor}}};
  }

  /// Two levels with a skip, which ends in a chain of 1 × 1 convolutions.
  static graph::Graph small_unet(int inputs, int outputs) {
    using graph::Function;
    GraphBuilder net(inputs);
    net.convolve(18, 3, {{Function::relu}}, 2).convolve(6, 3, {{Function::relu}});
    graph::Pass back = net.pass(graph::Operation::copy);
    back.channels = inputs;
    back.width = graph::Extent::width();
    back.height = graph::Extent::height();
    back.inputs = {net.graph().whole(0)};
    net.add(back).convolve(6, 3, {skip(2, 2), {Function::relu}});
    return net.convolve(9, 1, {{Function::tanh}})
        .convolve(outputs, 1, {{Function::sigmoid}})
        .graph();
  }

 private:
  graph::Graph graph_;
  Random random_{11};
};

}  // namespace texelnet::test
