#pragma once

#include "graph/image.h"
#include "support/networks.h"

namespace texelnet::test {

/// Passes of every operation, border, filter and function, with values that stay near 1. It takes
/// an input of any size from 8 × 8 on.
graph::Graph random_graph(std::uint64_t seed);

/// Uniform from -1 to 1.
graph::Image<float> make_image(Index channels, Index width, Index height, std::uint64_t seed = 4);

/// Checks a back end against the reference, whole and in small tiles: to 1e-4 of the largest value
/// in fp32, and to 2e-2 in fp16.
void check_graph(mlp::Backend& backend, const graph::Graph& graph,
                 const graph::Image<float>& input);

/// The same for the graphs of the seeds from 0 to `count` - 1, on inputs of odd sizes.
void check_random_graphs(mlp::Backend& backend, int count);

}  // namespace texelnet::test
