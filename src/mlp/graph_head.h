#pragma once

#include "graph/graph.h"
#include "mlp/network.h"

/// The *head* of a graph is its last passes, as far as they are dense layers: they look at one cell
/// at a time, and so can be trained as a `Network`. The *trunk* is all that comes before.
namespace texelnet::mlp {

struct HeadedGraph {
  graph::Graph trunk;
  /// For each output channel, the layers from the trunk's output to it, without the hidden units
  /// that it does not use. Empty if the graph has no head.
  std::vector<Network> heads;
};

HeadedGraph split_head(const graph::Graph& graph);

/// The trunk, followed by the heads side by side. These must have the same activations.
graph::Graph join_head(HeadedGraph parts);

}  // namespace texelnet::mlp
