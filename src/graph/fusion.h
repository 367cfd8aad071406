#pragma once

#include "graph/graph.h"

namespace texelnet::graph {

/// The same network in few passes. Scalings go into the weights; activations and skips become steps
/// of the pass before them; pads, crops, resizes and concatenations become the inputs of the pass
/// after them. Passes that the output does not depend on are dropped.
Graph fused(const Graph& graph);

}  // namespace texelnet::graph
