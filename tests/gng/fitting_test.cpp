#include "gng/cpu_backend.h"
#include "gng/tracking.h"
#include "support/clouds.h"

namespace texelnet::gng {
namespace {

using test::make_points;
using test::shaped;

Graph grow(Backend& backend, const Points& points, int nodes, bool batch, const Goal& goal = {}) {
  const Rule rule{.max_nodes = nodes, .lambda = 200, .beta = Rule::default_beta(nodes)};
  const Graph start = first_graph(points, 0);
  Graph graph = batch ? fit_batch(backend, points, start, rule, goal)
                      : fit(backend, points, start, rule, Search::indexed, goal);
  test::check_sound(graph, rule);
  return graph;
}

/// A square of pixels that jumps about. Its second frame is empty, and it may break.
struct Jumps final : Stream {
  Jumps(int frame_count, bool breaking) : frames(frame_count), breaks(breaking) {}

  std::optional<Cloud> next() override {
    if (read == frames && breaks) throw std::runtime_error("unplugged");
    if (read == frames) return {};
    Cloud cloud{{++read == 2 ? 0 : 900, 2}};
    for (Index i = 0; i < cloud.points.rows(); ++i) {
      cloud.points(i, 0) = double(i % 30 + Index{10} * read);
      cloud.points(i, 1) = double(Index{i / 30});
    }
    return cloud;
  }
  void learnt(const Cloud& frame, const Points& /*points*/, const Model& model) override {
    graphs.push_back(model.graph);
    if (!frame.points.empty()) share = share_on_pixels(model, frame);
  }

  int frames, read = 0;
  bool breaks;
  double share = 0;
  std::vector<Graph> graphs;
};

}  // namespace

TEST_CASE_TEMPLATE("two shapes give two components, and a ring keeps its hole", P, TRAINING_PATHS) {
  const auto backend = backends::open_gng(P::request().name);
  const Points apart = shaped(make_points(5000, 2), [](std::span<float> p, int) {
    p[0] = p[0] / 2 + std::copysign(0.4F, p[0]);
  });
  const Points ring = shaped(make_points(5000, 2), [](std::span<float> p, int) {
    const float radius = 0.8F + p[1] / 8;
    p[1] = radius * std::sin(3.1416F * p[0]);
    p[0] = radius * std::cos(3.1416F * p[0]);
  });
  for (const bool batch : {false, true}) {
    CHECK_EQ(count_components(grow(*backend, apart, 100, batch)), 2);
    const Graph graph = grow(*backend, ring, 100, batch);
    CHECK_EQ(graph.nodes.count(), 100);
    CHECK_EQ(count_components(graph), 1);
    const Matrix<float>& at = graph.nodes.values;
    for (const auto& [a, b, age] : graph.edges)
      CHECK_GT(std::hypot(at(a, 0) + at(b, 0), at(a, 1) + at(b, 1)) / 2, 0.6);
  }
}

TEST_CASE_TEMPLATE("growth stops at an error target, and duplicates do no harm", P,
                   TRAINING_PATHS) {
  const auto backend = backends::open_gng(P::request().name);
  const Points points = make_points(8000, 2);
  const Points three = shaped(make_points(300, 3), [](std::span<float> p, int i) {
    p[0] = p[1] = float(i % 3) / 3, p[2] = 0;
  });
  for (const bool batch : {false, true}) {
    const double error = rms_error(
        backend->nearest(points, grow(*backend, points, 4000, batch, {.rms_error = 0.06}).nodes));
    CHECK_LE(error, 0.06);
    CHECK_GT(error, 0.05);
    CHECK_LT(rms_error(backend->nearest(three, grow(*backend, three, 20, batch).nodes)), 0.01);
  }
}

TEST_CASE_TEMPLATE("nearest nodes are those of a search in double precision", P, TRAINING_PATHS) {
  for (const auto [dimensions, count] : {std::array{1, 2}, {2, 9}, {3, 1500}, {7, 70}}) {
    const Points points = make_points(500, dimensions);
    const Points nodes = make_points(count, dimensions, 5);
    const std::vector<Key> keys = backends::open_gng(P::request().name)->nearest(points, nodes);
    for (int i = 0; i < points.count(); ++i) {
      std::vector<double> squares(count);
      for (Index k = 0; k < Index{count} * dimensions; ++k) {
        squares[k / dimensions] += std::pow(
            double(points.values(i, k % dimensions)) - nodes.values(k / dimensions, k % dimensions),
            2);
      }
      REQUIRE_EQ(node_of(keys[i]), std::ranges::min_element(squares) - squares.begin());
    }
  }
}

TEST_CASE_TEMPLATE("batch mode gives the CPU's graph, with each node near the mean of its points",
                   P, TRAINING_PATHS) {
  for (const int dimensions : {2, 3, 5}) {
    const Points points = make_points(30'000, dimensions);
    const auto backend = backends::open_gng(P::request().name);
    const Graph graph = grow(*backend, points, 300, true);
    CHECK((graph == grow(*make_cpu_backend(), points, 300, true)));
    const std::vector<Key> keys = backend->nearest(points, graph.nodes);
    std::vector<std::array<double, 2>> sums(300);
    for (int i = 0; i < points.count(); ++i) {
      sums[node_of(keys[i])][0] += points.values(i, 1) - graph.nodes.values(node_of(keys[i]), 1);
      ++sums[node_of(keys[i])][1];
    }
    for (const auto [gap, count] : sums) CHECK_LT(std::abs(gap / count), 0.2 * rms_error(keys));
  }
}

TEST_CASE_TEMPLATE("streams that end, break or are empty do not disturb the others", P,
                   TRAINING_PATHS) {
  const Rule rule{
      .max_nodes = 100, .lambda = 20, .beta = Rule::default_beta(100), .utility_ratio = 3};
  const OpenBackend open = [] { return backends::open_gng(P::request().name); };
  std::array streams{Jumps(0, false), Jumps(6, false), Jumps(3, true), Jumps(6, false),
                     Jumps(1, false)};
  std::vector<Stream*> pointers;
  pointers.reserve(streams.size());
  for (Jumps& stream : streams) pointers.push_back(&stream);
  track(pointers, std::array{open, open}, rule, Search::indexed, 4000);

  Jumps alone(6, false);
  track(std::array<Stream*, 1>{&alone}, std::array{OpenBackend(make_cpu_backend)}, rule,
        Search::every_node, 4000);
  CHECK((streams[1].graphs == alone.graphs));
  CHECK((streams[3].graphs == alone.graphs));
  CHECK((alone.graphs.at(1) == alone.graphs.at(0)));
  CHECK_GT(alone.share, 0.85);
  CHECK(streams[0].graphs.empty());
  CHECK_EQ(streams[2].graphs.size(), 3);
  CHECK_EQ(streams[2].failure, "unplugged");
  CHECK(streams[3].failure.empty());
}

}  // namespace texelnet::gng
