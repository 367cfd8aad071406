#pragma once

#include "core/progress.h"
#include "gng/backend.h"

namespace texelnet::gng {

/// When to stop, beside `Rule::max_nodes`. Zero leaves a limit out.
struct Goal {
  double rms_error = 0;  ///< in the points' frame; growth stops here
  double seconds = 0;
  Index signals = 0;                     ///< exactly this many more, whatever the size
  Index settle = 200;                    ///< signals for each node, once growth has ended
  std::function<bool()> is_interrupted;  ///< ends learning as `seconds` does
};

/// Grows `start` signal by signal.
Graph fit(Backend& backend, const Points& points, const Graph& start, Rule rule, Search search,
          const Goal& goal, const Progress& progress = {});

/// Moves all nodes to the means of their points, splits the worst eighth, and repeats. Edges join
/// the two nearest nodes of each point.
Graph fit_batch(Backend& backend, const Points& points, const Graph& start, const Rule& rule,
                const Goal& goal, const Progress& progress = {});

/// The root of the mean of the keys' squared distances.
double rms_error(std::span<const Key> nearest);

}  // namespace texelnet::gng
