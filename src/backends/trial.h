#pragma once

#include "backends/backends.h"

/// `ranking` credits every GPU with the speed of a modest card. Integrated graphics are slower than
/// that, and so is fp16 on a card with no tensor cores. So "auto" measures before a long job.
namespace texelnet::backends {

/// Keeps `chosen` unless its `seconds` exceed `expected_seconds`, and those of `cpu`, or of the
/// same back end in fp32, are clearly fewer.
Request quickest(const Request& chosen, double expected_seconds,
                 const std::function<double(const Request&)>& seconds);

/// What a square tile of a graph takes on the device, without transfers.
double time_tile(mlp::Backend& backend, const graph::Graph& graph, Index side);

/// `open` for a graph. If "auto" takes a GPU for a long job, the time of one tile has the last
/// word.
std::unique_ptr<mlp::Backend> open_for(const graph::Graph& graph, const Request& request,
                                       const Job& job,
                                       const std::function<void(mlp::Backend&)>& load = {});

}  // namespace texelnet::backends
