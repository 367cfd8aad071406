#include "graph/cpu_engine.h"

#include <hwy/targets.h>

#include <utility>

#include "graph/cpu_stages.h"
#include "graph/tiling.h"
#include "mlp/cpu_backend.h"
#include "support/graphs.h"

namespace texelnet::graph {
namespace {

/// 3 × 3 convolutions with a skip around them, which the engine runs by Winograd's method.
Graph residual_chain(int channels, int layers, Border border) {
  Graph graph(channels);
  for (int plane = 0; plane < layers; ++plane) {
    Pass pass{.channels = channels,
              .width = Extent::width(),
              .height = Extent::height(),
              .inputs = {graph.whole(plane)},
              .x = {.taps = 3, .start = -1},
              .y = {.taps = 3, .start = -1},
              .border = border,
              .weights = test::make_image(9, channels, channels, plane).values,
              .biases = test::make_image(1, 1, channels, plane).values,
              .steps = {{Function::multiply, std::vector(channels, 0.2F)}}};
    if (plane == layers - 1) pass.steps.push_back({Function::add, {}, graph.whole(1)});
    graph.add(std::move(pass));
  }
  return graph;
}

std::vector<float> run_on_threads(const Graph& graph, const Image<float>& input, int threads,
                                  Index side) {
  const int before = cpu_threads();
  set_cpu_threads(threads);
  const PlannedPlane last = make_plan(graph, input.width, input.height).planes.back();
  Image<float> output(graph.channels(graph.output()), last.width, last.height);
  run(*make_cpu_engine(graph), graph, input.view(), output.view(), {side, 1 << 30});
  set_cpu_threads(before);
  return output.values;
}

}  // namespace

TEST_CASE("cpu graphs match the reference, with every instruction set") {
  const auto backend = mlp::make_cpu_backend();
  test::check_random_graphs(*backend, 20);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(backend->device().driver);
    for (int seed = 100; seed < 110; ++seed) {
      CAPTURE(seed);
      const Graph graph = test::random_graph(seed);
      test::check_graph(*backend, graph, test::make_image(graph.channels(0), 35, 9));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("cpu graphs fuse a chain of convolutions, which matches the reference at every border") {
  const Graph wide = residual_chain(16, 6, Border::zero);
  const Plan plan = make_plan(wide, 1920, 1080);
  CHECK_EQ(cpu::make_stages(wide, plan, 2).size(), 1);
  for (const Border border : {Border::zero, Border::edge, Border::reflect}) {
    test::check_graph(*mlp::make_cpu_backend(), residual_chain(9, 3, border),
                      test::make_image(9, 115, 57));
  }
}

TEST_CASE("cpu graphs give the same bits on any number of threads, and in any tiles") {
  std::vector<Graph> graphs{residual_chain(9, 4, Border::reflect)};
  for (int seed = 0; seed < 16; ++seed) graphs.push_back(test::random_graph(seed));
  for (int number = 0; const Graph& graph : graphs) {
    CAPTURE(number++);
    const Image<float> input = test::make_image(graph.channels(0), 213, 101);
    const std::vector<float> whole = run_on_threads(graph, input, 1, 1000);
    CHECK(run_on_threads(graph, input, 3, 1000) == whole);
    if (std::ranges::count(graph.passes(), Operation::reduce_mean, &Pass::operation) == 0)
      CHECK(run_on_threads(graph, input, 1, 90) == whole);
  }
}

TEST_CASE("cpu graphs take bytes as fractions of 255, and round and clamp the bytes they give") {
  Graph graph(1);
  graph.add({.operation = Operation::copy,
             .channels = 1,
             .width = Extent::width(),
             .height = Extent::height(),
             .inputs = {graph.whole(0)},
             .steps = {{Function::multiply, {1.4F}}, {Function::subtract, {10.0F / 255}}}});
  Image<std::uint8_t> input(1, 4, 1);
  input.values = {0, 11, 12, 250};
  Image<std::uint8_t> output(1, 4, 1);
  const auto engine = make_cpu_engine(graph);
  run(*engine, graph, std::as_const(input).view(), output.view(), engine->limits());
  CHECK_EQ(output.values, std::vector<std::uint8_t>{0, 5, 7, 255});
}

}  // namespace texelnet::graph
