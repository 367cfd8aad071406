#include <glad/gl.h>

#include "gl/context.h"
#include "graph/reference.h"
#include "graph/tiling.h"
#include "mlp_gl/gl_support.h"
#include "mlp_gl/graph_builder.h"
#include "support/files.h"
#include "support/graphs.h"

namespace texelnet::mlp_gl {
namespace {

using graph::Function;
using graph::Operation;
using test::GraphBuilder;

/// The largest error in one run, as a share of the largest value. NaN counts as infinite.
double relative_error(mlp::Backend& backend, const graph::Graph& graph,
                      const graph::Image<float>& input) {
  const auto expected = graph::run_reference(graph, input.view()).values;
  const auto found = graph::run(*backend.load_graph(graph), graph, input.view()).values;
  double error = 0;
  double largest = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error = std::max(error, std::isnan(found[i]) ? INFINITY : std::abs(found[i] - expected[i]));
    largest = std::max(largest, std::abs(expected[i]));
  }
  return error / largest;
}

}  // namespace

TEST_CASE_TEMPLATE("random graphs agree with the reference in shaders", P, GL_PATHS) {
  const auto backend = P::open();
  for (const int seed : {1, 2, 3}) {  // Between them, these have every operation.
    CAPTURE(seed);
    const graph::Graph graph = test::random_graph(seed);
    test::check_graph(*backend, graph, test::make_image(graph.channels(0), 37 + seed, 29, seed));
  }
}

TEST_CASE_TEMPLATE("a chain of convolutions with a skip is right, whole and in tiles", P,
                   GL_PATHS) {
  const auto backend = P::open();
  const graph::Graph graph = GraphBuilder::small_unet(3, 2);
  test::check_mentions(backend->load_graph(graph)->method(),
                       backend->name() == "gl-passes" ? "6 " : "4 ");
  test::check_graph(*backend, graph, test::make_image(3, 41, 35));
}

TEST_CASE_TEMPLATE("convolutions through shared memory are right for any channels", P,
                   test::GlCompute) {
  const auto backend = P::open();
  GraphBuilder net(2);
  net.convolve(29, 3, {{Function::relu}}, 2).convolve(44, 1).convolve(7, 3).convolve(5, 1);
  CHECK_LE(relative_error(*backend, net.graph(), test::make_image(2, 41, 45)), 1e-5);
}

TEST_CASE_TEMPLATE("each function is right in shaders, and finite at ±100 and ±1e4", P,
                   test::GlFragment) {
  const auto backend = P::open();
  graph::Image<float> input = test::make_image(1, 64, 1);
  for (float& value : input.values) value *= 6;
  std::ranges::copy(std::array{-1e4F, -100.0F, 0.0F, 100.0F, 1e4F}, input.values.begin());
  for (int number = 0; number < graph::function_count; ++number) {
    const auto function = Function(number);
    CAPTURE(name(function));
    GraphBuilder net(1);
    graph::Pass pass = net.pass(Operation::copy);
    if (function == Function::sin || function == Function::exp)
      pass.steps = {{Function::max, {-6}}, {Function::min, {6}}};
    if (function == Function::log || function == Function::divide_into)
      pass.steps = {{Function::max, {0.01F}}};
    pass.steps.push_back({function, std::vector(takes_operand(function) ? 1 : 0, 3.0F)});
    const graph::Graph& graph = net.add(pass).graph();
    const auto expected = graph::run_reference(graph, input.view()).values;
    const auto found = graph::run(*backend->load_graph(graph), graph, input.view()).values;
    CHECK(std::ranges::equal(found, expected, [](double value, double right) {
      return std::abs(value - right) <= 1e-5 * std::max(1.0, std::abs(right));
    }));
  }
}

TEST_CASE_TEMPLATE("missing values are filled in shaders", P, GL_PATHS) {
  GraphBuilder net(3);
  graph::Pass fill = net.pass(Operation::copy);
  fill.steps = {{Function::fill_missing, {0.5F, -2, 3}}};
  graph::Image<float> rows = test::make_image(3, 9, 1);
  rows.values[4] = rows.values[8] = NAN;
  CHECK_LE(relative_error(*P::open(), net.add(fill).convolve(2, 1).graph(), rows), 1e-6);
}

TEST_CASE_TEMPLATE("a layer and a softmax may have 20,000 channels", P, test::GlPasses,
                   test::GlCompute) {
  const auto backend = P::open();
  GraphBuilder net(20'001);
  graph::Pass softmax = net.pass(Operation::softmax);
  softmax.steps = {{Function::multiply, std::vector(20'001, 2e4F)}};
  CHECK_LE(relative_error(*backend, net.convolve(3, 1).graph(), test::make_image(20'001, 3, 2)),
           1e-4);

  // The reference takes the square of the channels for a softmax, so this one has a known answer.
  graph::Image<float> input(20'001, 1, 2);
  std::ranges::fill(input.values, 1e4F);
  const graph::Graph graph = GraphBuilder(20'001).add(softmax).graph();
  const auto found = graph::run(*backend->load_graph(graph), graph, input.view()).values;
  CHECK(std::ranges::all_of(found, [](float x) { return std::abs(x - 2e4 / 20'001) < 1e-5; }));
}

TEST_CASE_TEMPLATE("a sum that llvmpipe would cut short is refused there", P, test::GlCompute) {
  const auto backend = P::open();
  GraphBuilder net(1);
  graph::Pass pool = net.pass(Operation::mean_pool);
  pool.x.taps = pool.y.taps = 300;
  pool.width = pool.height = 1;
  const auto check = [&] {
    CHECK_LE(relative_error(*backend, net.add(pool).graph(), test::make_image(1, 300, 300)), 1e-3);
  };
  const std::string error = test::error_of(check);
  CHECK_EQ(error.find("sums too many values") != std::string::npos, gl::is_software());
}

TEST_CASE_TEMPLATE("a graph's draws are bounded, and nothing is read back between them", P,
                   GL_PATHS) {
  const auto backend = open_with<P>({.work_per_draw = 4000});
  const graph::Graph graph = GraphBuilder(5).convolve(40, 1).convolve(3, 1).graph();
  const graph::Image<float> thin = test::make_image(5, 3672, 1);
  CHECK_LE(relative_error(*backend, graph, thin), 1e-5);

  const auto engine = backend->load_graph(graph);
  engine->prepare(graph::make_plan(graph, thin.width, thin.height));
  engine->upload(0, thin.view());
  static int reads = 0;
  static int draws = 0;
  const Substitute textures(glad_glGetTextureSubImage, [](auto...) { ++reads; });
  const Substitute buffers(glad_glGetNamedBufferSubData, [](auto...) { ++reads; });
  const Substitute quads(glad_glDrawArrays, [](auto...) { ++draws; });
  const Substitute groups(glad_glDispatchCompute, [](auto...) { ++draws; });
  const Substitute copies(glad_glCopyNamedBufferSubData, [](auto...) { ++reads; });
  engine->run();
  CHECK_EQ(reads, 0);
  CHECK_GE(draws, 2 * divide_up(thin.width, 256));  // The least is one work group of each pass.
}

TEST_CASE_TEMPLATE("bytes in any layout go through a graph's shaders", P, test::GlFragment,
                   test::GlCompute) {
  using Bytes = graph::ImageView<std::uint8_t>;
  const auto backend = P::open();
  GraphBuilder net(5);
  const graph::Graph graph = net.add(net.pass(Operation::copy)).graph();
  const auto engine = backend->load_graph(graph);
  GreyImage source = test::make_noise(Index{5} * 7, 9);
  GreyImage planes(Index{5} * 9, 7);
  GreyImage back(9, Index{5} * 7);
  const Bytes planar = Bytes::planar(planes.values().data(), 5, 7, 9);
  graph::Limits limits = engine->limits();
  graph::run<std::uint8_t>(*engine, graph, Bytes::interleaved(source.values().data(), 5, 7, 9),
                           planar, limits);
  CHECK_EQ(planar(3, 6, 2), source(2, 6 * 5 + 3));
  limits.side = 4;
  graph::run<std::uint8_t>(*engine, graph, planar,
                           Bytes::interleaved(back.values().data(), 5, 7, 9), limits);
  CHECK(std::ranges::equal(back.values(), source.values()));
}

}  // namespace texelnet::mlp_gl
