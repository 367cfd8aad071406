#pragma once

#include "gng/graph.h"
#include "gng/steps.h"

namespace texelnet::gng {

/// Owns the arrays of a `SlotView` on the host.
struct Slots {
  /// With room for `max_nodes`, and for each node at least one more link than it has.
  Slots(const Graph& graph, int max_nodes, int least_width);

  SlotView view();
  Graph graph();
  int capacity() const { return int(degrees.size()); }

  int dimensions, width;
  Counts counts;
  std::vector<float> cells, errors, utilities;
  std::vector<unsigned> wins;
  std::vector<int> degrees;
  std::vector<Link> links;
};

}  // namespace texelnet::gng
