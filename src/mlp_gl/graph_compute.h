#pragma once

#include <memory>

#include "mlp_gl/graph_engine.h"

namespace texelnet::mlp_gl {

/// Runs a graph as compute shaders over one buffer. It changes the current program and the storage
/// buffer bindings 0 to 3, and no other state.
std::unique_ptr<GraphEngine> make_compute_graph(const graph::Graph& graph,
                                                const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
