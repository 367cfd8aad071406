#pragma once

#include "core/progress.h"
#include "graph/engine.h"

namespace texelnet::graph {

/// Runs a graph on an input of any size, in as few tiles as fit the limits. Each tile computes just
/// the cells that it depends on. Means over whole planes are gathered first, tile by tile. `In` and
/// `Out` are float or std::uint8_t.
template <class In, class Out>
void run(Engine& engine, const Graph& graph, ImageView<const In> input, ImageView<Out> output,
         const Limits& limits, const Progress& progress = {});

/// The same within the engine's own limits, into a new image.
Image<float> run(Engine& engine, const Graph& graph, ImageView<const float> input);

}  // namespace texelnet::graph
