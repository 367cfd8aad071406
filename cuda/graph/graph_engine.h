#pragma once

#include "cuda/runtime/device.h"
#include "graph/engine.h"

namespace texelnet::cuda {

/// With `in_half`, convolutions run on tensor cores, and the engine turns to fp32 for good once a
/// weight or a value lies outside the range of fp16.
std::unique_ptr<graph::Engine> make_graph_engine(const Device& device, const graph::Graph& graph,
                                                 bool in_half);

}  // namespace texelnet::cuda
