#include "gng/cpu_backend.h"
#include "gng/reference.h"
#include "gng/slots.h"
#include "support/clouds.h"

namespace texelnet::gng {
namespace {

using test::make_points;
using test::shaped;

constexpr std::array searches{Search::indexed, Search::every_node};

template <class P>
Graph learn(const Graph& start, const Points& points, const Rule& rule, Search search,
            Index signals) {
  return fit(*backends::open_gng(P::request().name), points, start, rule, search,
             {.signals = signals});
}

/// Both searches must give what the CPU gives by measuring every node.
template <class P>
Graph check_same(const Graph& start, const Points& points, const Rule& rule, Index signals) {
  Graph wanted = learn<test::Cpu>(start, points, rule, Search::every_node, signals);
  test::check_sound(wanted, rule);
  for (const Search search : searches) {
    INFO("search ", int(search), ", ", points.dimensions, "-D, ", rule.max_nodes, " nodes");
    CHECK((learn<P>(start, points, rule, search, signals) == wanted));
  }
  return wanted;
}

struct Unindexed {
  void moved(int /*node*/) {}
  void added(int /*node*/, int /*near*/) {}
  void removed(int /*node*/) {}
};

}  // namespace

TEST_CASE_TEMPLATE("a signal moves the winner, and its neighbour less", P, TRAINING_PATHS) {
  Points nodes{{2, 4}, 2};
  nodes.values(1, 0) = 1;
  Points signal{{1, 4}, 2};
  signal.values(0, 1) = 1;
  const Rule rule;
  for (const Search search : searches) {
    const Graph graph = learn<P>(Graph::of(nodes, {{0, 1, 7}}), signal, rule, search, 1);
    CHECK_EQ(graph.nodes.values(0, 1), rule.winner_rate);
    CHECK_EQ(graph.nodes.values(1, 0), 1 - rule.neighbour_rate);
    CHECK_EQ(graph.nodes.values(1, 1), rule.neighbour_rate);
    CHECK_EQ(graph.errors, std::vector<float>{1, 0});
    CHECK_EQ(graph.edges.at(0).age, 0);
  }
}

TEST_CASE_TEMPLATE("a gas follows Fritzke's algorithm in double precision", P, TRAINING_PATHS) {
  for (const int dimensions : {1, 2, 3, 6}) {
    for (const float utility : {0.0F, 1.0F}) {
      const Points points = make_points(400, dimensions);
      const Rule rule{
          .max_nodes = 40, .lambda = 30, .max_age = 12, .beta = 0.99, .utility_ratio = utility};
      const Graph start = first_graph(points, 0);
      const Graph wanted = reference::learn(start, points, rule, 2500);
      for (const Search search : searches) {
        INFO(dimensions, "-D, utility ", utility);
        const Graph graph = learn<P>(start, points, rule, search, 2500);
        REQUIRE_LT(reference::difference(graph, wanted), 1e-5);
        CHECK_EQ(graph.errors[3] / Decay(rule.beta).gain(2500),
                 doctest::Approx(wanted.errors[3]).epsilon(1e-3).scale(0));
      }
    }
  }
}

TEST_CASE_TEMPLATE("every search gives the same graph, bit for bit", P, TRAINING_PATHS) {
  const Points uneven = shaped(make_points(20'000, 3), [](std::span<float> p, int) {
    p[0] = p[0] * p[0] * p[0];
    p[2] = p[0] * p[1];
  });
  const Points pixels = shaped(make_points(3000, 2), [](std::span<float> p, int) {
    for (float& value : p) value = std::round(12 * value) / 16;
  });
  const std::array<Rule, 5> rules{
      {{.max_nodes = 2500, .lambda = 10},
       {.max_nodes = 900, .lambda = 20, .max_age = 3, .beta = 0.999},
       {.max_nodes = 300, .lambda = 7, .beta = 0.9, .utility_ratio = 2},
       {.max_nodes = 1500, .lambda = 1, .winner_rate = 1, .neighbour_rate = 0.2F},
       {.max_nodes = 2, .max_age = 1, .beta = 1, .utility_ratio = 1e-3F}}};
  for (const Rule& rule : rules) {
    for (const Points* points : {&uneven, &pixels})
      check_same<P>(first_graph(*points, 1), *points, rule, 40'000);
  }
}

TEST_CASE_TEMPLATE("a graph too large for one row of branches stays exact", P, TRAINING_PATHS) {
  const Points points = make_points(60'000, 3);
  const Rule rule{.max_nodes = 27'000, .lambda = 100};
  const Graph start =
      fit_batch(*make_cpu_backend(), points, first_graph(points, 0), {.max_nodes = 26'000}, {});
  check_same<P>(start, points, rule, 10'000);
}

TEST_CASE_TEMPLATE("a node keeps more edges than its first array holds", P, TRAINING_PATHS) {
  // A hub, and 100 pairs of nodes on a circle. Each signal joins the hub to the inner one of a
  // pair.
  const auto on_circle = [](float radius, int each) {
    return [=](std::span<float> p, int i) {
      const float angle = float(i % 100) * 0.0628F;
      const int ring = 1 + i / 100;
      const float away = ring <= each ? radius * float(ring) : 0;
      p[0] = away * std::cos(angle);
      p[1] = away * std::sin(angle);
    };
  };
  std::vector<Edge> edges(100);
  for (int i = 0; i < 100; ++i) edges[i] = {i, i + 100};
  edges.insert(edges.begin() + 1, {0, 200});
  const Graph start = Graph::of(shaped(make_points(201, 2), on_circle(0.5F, 2)), edges);
  const Rule rule{.max_nodes = 201, .max_age = 100'000, .winner_rate = 0, .neighbour_rate = 0};
  const Graph graph =
      check_same<P>(start, shaped(make_points(100, 2), on_circle(0.1F, 1)), rule, 3000);
  CHECK_EQ(std::ranges::count(graph.edges, 200, &Edge::b), 100);
}

TEST_CASE_TEMPLATE("streams learn as they would alone, and rest without signals", P,
                   TRAINING_PATHS) {
  const auto backend = backends::open_gng(P::request().name);
  const Rule rule{.max_nodes = 200, .lambda = 10};
  const auto gas = backend->make_gas(rule, Search::indexed, 4);
  const std::array points{make_points(900, 2), make_points(500, 5), make_points(700, 3)};
  for (Index i = 0; i < 3; ++i) {
    gas->load(i, first_graph(points.at(i), 0));
    gas->show(i, points.at(i));
  }
  gas->step(std::array<Index, 4>{1234, 3000, 0, 0});
  gas->step(std::array<Index, 4>{1766, 0, 3000, 0});
  for (Index i = 0; i < 3; ++i) {
    CHECK((gas->graph(i) == learn<test::Cpu>(first_graph(points.at(i), 0), points.at(i), rule,
                                             Search::every_node, 3000)));
  }
}

TEST_CASE("both ends of an edge agree on it after every step") {
  const Points points = make_points(300, 2);
  const Rule rule{.max_nodes = 30, .max_age = 4, .utility_ratio = 0.1F};
  Slots slots(first_graph(points, 0), rule.max_nodes, 30);
  const SlotView view = slots.view();
  Unindexed none;
  Index ends = 0;
  for (int signal = 0; signal < 2000; ++signal) {
    const float* point = &points.values(rule.point(signal, 300), 0);
    Winners winners;
    for (int node = 0; node < 30; ++node)
      winners.offer(make_key(squared_distance(point, view.position(node), 2), node));
    view.adapt(rule, point, winners, 1, none);
    if (signal % 50 == 0) view.retire(rule, node_of(winners.first), node_of(winners.second), none);
    const auto free = std::ranges::find(slots.degrees, 0);
    if (signal % 50 == 7 && free != slots.degrees.end())
      view.insert(rule, node_of(winners.first), int(free - slots.degrees.begin()), none);
    std::multiset<std::array<int, 3>> forth;
    std::multiset<std::array<int, 3>> back;
    for (int node = 0; node < 30; ++node) {
      for (const Link link : std::span(view.links_of(node), slots.degrees[node])) {
        forth.insert({node, link.node, view.age(node, link)});
        back.insert({link.node, node, view.age(node, link)});
      }
    }
    REQUIRE((forth == back));
    ends += std::ssize(forth);
  }
  CHECK_GT(ends, 4000);
}

}  // namespace texelnet::gng
