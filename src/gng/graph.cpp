#include "gng/graph.h"

#include <numeric>

namespace texelnet::gng {

Graph Graph::of(Points nodes, std::vector<Edge> edges) {
  Graph graph;
  graph.errors = graph.utilities = std::vector<float>(nodes.count());
  graph.slots.resize(nodes.count());
  std::iota(graph.slots.begin(), graph.slots.end(), 0);
  graph.nodes = std::move(nodes);
  graph.edges = std::move(edges);
  return graph;
}

Graph first_graph(const Points& points, std::uint64_t seed) {
  const auto pick = [&](Index i) { return points.values.row(shuffled(i, points.count(), seed)); };
  for (Index i = 1; i < points.count(); ++i) {
    if (std::ranges::equal(pick(0), pick(i))) continue;
    Points two{{2, points.values.columns()}, points.dimensions};
    std::ranges::copy(pick(0), two.values.row(0).begin());
    std::ranges::copy(pick(i), two.values.row(1).begin());
    return Graph::of(std::move(two), {{0, 1}});
  }
  return {};
}

std::vector<int> components(const Graph& graph) {
  std::vector<int> parents(graph.nodes.count());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](int node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  for (const Edge& edge : graph.edges) {
    const int a = root(edge.a);
    const int b = root(edge.b);
    parents[std::max(a, b)] = std::min(a, b);
  }
  std::vector<int> numbers(parents.size());
  int next = 0;
  for (int node = 0; node < graph.nodes.count(); ++node) {
    numbers[node] = parents[node] == node ? next++ : numbers[parents[node]];
  }
  return numbers;
}

int count_components(const Graph& graph) {
  return graph.nodes.count() == 0 ? 0 : std::ranges::max(components(graph)) + 1;
}

}  // namespace texelnet::gng
