#include "graph/reference.h"
#include "support/graphs.h"

namespace texelnet::graph {

TEST_CASE("an extent folds constants, and reads back from its text") {
  CHECK_EQ((Extent::width() + 2 - 2) / 1, Extent::width());
  const Extent half = ((Extent::height() + 1) / 2).floor();
  CHECK_EQ(half.text(), "height 1 + 2 / floor");
  CHECK_EQ(Extent::parse(half.text()), half);
  CHECK_EQ(half.evaluate(3, 7), 4);
  for (const char* damaged : {"", "+", "1 2", "width floor *", "nan", "1 x +"})
    CHECK_THROWS_AS(Extent::parse(damaged), Error);
}

TEST_CASE("a tile needs only the cells under its windows, and buffers are reused") {
  Graph graph(1);
  for (int plane = 0; plane < 4; ++plane) {
    graph.add({.channels = 1,
               .width = Extent::width(),
               .height = Extent::height(),
               .inputs = {graph.whole(plane)},
               .x = {.taps = 3, .start = -1},
               .weights = {1, 1, 1},
               .biases = {0}});
  }
  const Plan plan = make_plan(graph, 100, 50, {4, {2, 10, 20, 5}});
  const Rect read = plan.planes[0].region;
  CHECK_EQ((std::array{read.x, read.y, read.width, read.height}),
           (std::array<Index, 4>{0, 10, 26, 5}));
  CHECK_EQ(plan.buffers, 3);

  Image<float> ones(1, 9, 1);
  std::ranges::fill(ones.values, 1);
  CHECK_EQ(run_reference(graph, ones.view()).values[4], 81);
}

TEST_CASE("random graphs have finite outputs of the planned size") {
  for (int seed = 0; seed < 100; ++seed) {
    const Graph graph = test::random_graph(seed);
    const Image<double> output =
        run_reference(graph, test::make_image(graph.channels(0), 9, 11).view());
    CHECK_EQ(make_plan(graph, 9, 11).planes.back().width, output.width);
    CHECK(std::ranges::all_of(output.values, [](double value) { return std::abs(value) < 100; }));
  }
}

}  // namespace texelnet::graph
