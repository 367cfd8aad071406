#include "support/graphs.h"

#include "graph/reference.h"
#include "graph/tiling.h"

namespace texelnet::test {
namespace {

using graph::Extent;
using graph::Function;
using graph::Operation;

class GraphMaker {
 public:
  explicit GraphMaker(std::uint64_t seed) : random_(seed, 7), graph_(between(1, 5)) {
    for (int count = between(2, 7); count > 0; --count) add(Operation(random_.below(9)));
  }

  const graph::Graph& graph() const { return graph_; }

 private:
  int between(int least, int most) { return least + int(random_.below(most - least + 1)); }

  std::vector<float> uniform(Index count, float low, float high) {
    std::vector<float> values(count);
    for (float& value : values) value = random_.uniform(low, high);
    return values;
  }

  /// Any plane at any size, with the centres of the cells aligned.
  graph::Input resized(int plane, const Extent& width, const Extent& height) {
    if (graph_.width(plane) == width && graph_.height(plane) == height) return graph_.whole(plane);
    const bool linear = random_.chance(0.5F);
    const auto axis = [&](const Extent& from, const Extent& to) {
      return graph::Resampling{to, 2 * from, linear ? from - to : from, 2 * to};
    };
    return {plane, axis(graph_.width(plane), width), axis(graph_.height(plane), height),
            linear ? graph::Filter::linear : graph::Filter::nearest};
  }

  graph::Window window(Extent& size, bool has_taps) {
    graph::Window made{has_taps ? between(1, 4) : 1, random_.chance(0.2F) ? 2 : 1, between(1, 2)};
    made.start = has_taps ? -(made.taps - 1) * made.dilation / 2 : between(-2, 1);
    size = ((size + (made.stride - 1)) / made.stride).floor();
    return made;
  }

  graph::Pass start(Operation operation, int plane) {
    const bool rescales = random_.chance(0.25F) || graph_.width(plane) == 1;
    graph::Pass pass{operation, graph_.channels(plane),
                     rescales ? Extent::width() : graph_.width(plane),
                     rescales ? Extent::height() : graph_.height(plane)};
    pass.inputs = {resized(plane, pass.width, pass.height)};
    return pass;
  }

  void add_weights(graph::Pass& pass) {
    Index fan_in = Index{pass.x.taps} * pass.y.taps;
    if (pass.operation == Operation::convolution) fan_in *= graph_.input_channels(pass);
    const float bound = std::sqrt(3 / float(fan_in));
    pass.weights = uniform(pass.channels * fan_in, -bound, bound);
    pass.biases = uniform(pass.channels, -0.5F, 0.5F);
  }

  void add_step(graph::Pass& pass) {
    const auto constant = [&](Function function, float value) {
      pass.steps.push_back({function, std::vector(pass.channels, value)});
    };
    graph::Step step{Function(random_.below(graph::function_count))};
    if (step.function == Function::log || step.function == Function::divide_into ||
        step.function == Function::power || step.function == Function::exp) {
      constant(Function::max, 0.5F);
      constant(Function::min, 1.5F);
    }
    if (takes_operand(step.function)) {
      const int plane = between(0, graph_.output());
      const bool fits = graph_.channels(plane) == pass.channels || graph_.channels(plane) == 1;
      if (fits && step.function != Function::divide && step.function != Function::power) {
        step.input = resized(plane, pass.width, pass.height);
      } else {
        step.constants = uniform(pass.channels, 0.5F, 1.2F);
      }
    }
    pass.steps.push_back(std::move(step));
  }

  void add(Operation operation) {
    if (operation == Operation::depth_to_space) add_convolution(4 * between(1, 5));
    if (operation >= Operation::softmax && random_.chance(0.5F)) operation = Operation::convolution;
    if (operation == Operation::convolution) return add_convolution(between(1, 40));
    graph::Pass pass = start(operation, graph_.output());
    if (operation == Operation::reduce_mean) {
      pass.width = 1;
      if (random_.chance(0.7F)) pass.height = 1;
      graph_.add(std::move(pass));
      return add_convolution(between(1, 20));
    }
    if (operation == Operation::depth_to_space) {
      pass.block = 2;
      pass.channels /= 4;
      pass.width = pass.width * 2;
      pass.height = pass.height * 2;
    }
    finish(std::move(pass));
  }

  void add_convolution(int channels) {
    graph::Pass pass = start(Operation::convolution, graph_.output());
    pass.channels = channels;
    if (random_.chance(0.4F) || graph_.width(graph_.output()) == 1)
      pass.inputs.push_back(resized(between(0, graph_.output()), pass.width, pass.height));
    finish(std::move(pass));
  }

  void finish(graph::Pass pass) {
    if (pass.operation <= Operation::copy) {
      pass.x = window(pass.width, pass.operation != Operation::copy);
      pass.y = window(pass.height, pass.operation != Operation::copy);
      pass.border = graph::Border(random_.below(3));
    }
    if (pass.operation <= Operation::depthwise) add_weights(pass);
    for (int count = between(0, 2); count > 0; --count) add_step(pass);
    graph_.add(std::move(pass));
  }

  Random random_;
  graph::Graph graph_;
};

}  // namespace

graph::Graph random_graph(std::uint64_t seed) { return GraphMaker(seed).graph(); }

graph::Image<float> make_image(Index channels, Index width, Index height, std::uint64_t seed) {
  graph::Image<float> image(channels, width, height);
  Random random(seed);
  for (float& value : image.values) value = random.uniform(-1, 1);
  return image;
}

void check_graph(mlp::Backend& backend, const graph::Graph& graph,
                 const graph::Image<float>& input) {
  const graph::Image<double> expected = graph::run_reference(graph, input.view());
  double largest = 0.1;
  for (const double value : expected.values) largest = std::max(largest, std::abs(value));
  const double bound = largest * (backend.precision() == mlp::Precision::fp16 ? 2e-2 : 1e-4);

  const auto engine = backend.load_graph(graph);
  graph::Limits tiled = engine->limits();
  tiled.bytes = graph::make_plan(graph, input.width, input.height).bytes(graph) * 9 / 10;
  for (const graph::Limits& limits : {engine->limits(), tiled}) {
    CAPTURE(limits.bytes);
    graph::Image<float> found(expected.channels, expected.width, expected.height);
    std::ranges::fill(found.values, NAN);
    graph::run(*engine, graph, input.view(), found.view(), limits);
    Index wrong = 0;
    for (std::size_t i = 0; i < found.values.size(); ++i)
      wrong += std::abs(found.values[i] - expected.values[i]) <= bound ? 0 : 1;
    CHECK_EQ(wrong, 0);
  }
}

void check_random_graphs(mlp::Backend& backend, int count) {
  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    const graph::Graph graph = random_graph(seed);
    check_graph(backend, graph, make_image(graph.channels(0), 37 + seed % 32, 29 + seed % 7, seed));
  }
}

}  // namespace texelnet::test
