#pragma once

#include <set>

#include "gng/fitting.h"
#include "support/networks.h"

namespace texelnet::test {

/// Uniform in the cube from -1 to 1.
inline gng::Points make_points(Index count, int dimensions, std::uint64_t seed = 2) {
  gng::Points points{{count, gng::stride_of(dimensions)}, dimensions};
  copy(make_rows(count, dimensions, seed), points.values.view().block({0, 0, dimensions, count}));
  return points;
}

/// Calls `change(point, number)` for each.
template <class Change>
gng::Points shaped(gng::Points points, Change change) {
  for (int i = 0; i < points.count(); ++i) change(points.values.row(i), i);
  return points;
}

/// No loop, no duplicate, no edge too old, and no node alone.
inline void check_sound(const gng::Graph& graph, const gng::Rule& rule) {
  std::set<std::pair<int, int>> pairs;
  std::set<int> linked;
  for (const auto& [a, b, age] : graph.edges) {
    if (a >= b || age < 0 || age > rule.max_age) FAIL("edge ", a, "-", b, " of age ", age);
    pairs.emplace(a, b);
    linked.insert({a, b});
  }
  CHECK_EQ(pairs.size(), graph.edges.size());
  CHECK_EQ(linked.size(), graph.nodes.count());
  CHECK_LE(graph.nodes.count(), rule.max_nodes);
}

}  // namespace texelnet::test
