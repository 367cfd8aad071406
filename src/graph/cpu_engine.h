#pragma once

#include <memory>

#include "graph/engine.h"

namespace texelnet::graph {

/// SIMD and OpenMP threads. Results depend neither on the number of threads nor on the tiles, but
/// for the rounding of a mean that is gathered from several tiles.
std::unique_ptr<Engine> make_cpu_engine(Graph graph);

}  // namespace texelnet::graph
