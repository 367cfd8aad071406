#pragma once

#include <compare>

#include "gng/cloud.h"
#include "gng/rule.h"

namespace texelnet::gng {

constexpr int most_nodes = 1 << 22;

struct Edge {
  int a = 0, b = 0;  ///< a < b
  int age = 0;
  auto operator<=>(const Edge&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// All that changes while a gas learns. Equal states give equal graphs, on any back end.
struct Graph {
  Points nodes;
  std::vector<float> errors, utilities;  ///< times the gain of `Decay`
  /// Rising. A new node takes the lowest free slot, and ties go to the lower one.
  std::vector<int> slots;
  std::vector<Edge> edges;  ///< in order
  Index signals = 0;

  /// Nodes in the first slots, with no error.
  static Graph of(Points nodes, std::vector<Edge> edges);

  bool operator==(const Graph&) const = default;
};

/// Two different points, linked. Empty if there are no such two.
Graph first_graph(const Points& points, std::uint64_t seed);

/// The connected component of each node, numbered in the order of their first nodes.
std::vector<int> components(const Graph& graph);
int count_components(const Graph& graph);

/// A graph, and what is needed to use it and to go on with it.
struct Model {
  Graph graph;
  Normalisation normalisation;
  Rule rule;
  /// A number for each node that it keeps for life, and that no later node gets. Only `follow`
  /// keeps them; while this is empty, they are the nodes' places.
  std::vector<Index> ids;
  Index next_id = 0;
  bool operator==(const Model&) const = default;
};

}  // namespace texelnet::gng
