#pragma once

#include <memory>

#include "mlp_gl/graph_engine.h"

namespace texelnet::mlp_gl {

/// Runs a graph as render passes between array textures. With `chains`, 1 × 1 convolutions stay in
/// the shader of the pass before them, as they do in the exports.
std::unique_ptr<GraphEngine> make_fragment_graph(const graph::Graph& graph, bool chains,
                                                 const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
