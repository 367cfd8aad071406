#pragma once

#include "gng/graph.h"

namespace texelnet::gng::reference {

/// Fritzke's algorithm as it is written: doubles, a map of edges, and every error decayed after
/// every signal. It starts from a graph that has seen no signal, and its errors are not scaled.
/// fp32 follows it until the first tie that rounding decides.
Graph learn(const Graph& start, const Points& points, const Rule& rule, Index signals);

/// The greatest difference of a coordinate; infinite unless slots, edges and ages are equal.
double difference(const Graph& a, const Graph& b);

}  // namespace texelnet::gng::reference
