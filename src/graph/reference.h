#pragma once

#include "graph/graph.h"
#include "graph/image.h"

namespace texelnet::graph {

/// The right answer: every pass over whole planes, in double precision. It shares no code with the
/// plan or with any back end.
Image<double> run_reference(const Graph& graph, ImageView<const float> input);

}  // namespace texelnet::graph
