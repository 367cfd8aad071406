#pragma once

#include <functional>

#include "core/portable.h"
#include "core/processor.h"

namespace texelnet::bench {

using Work = std::function<void()>;

/// Gives the seconds that some work took.
using Clock = std::function<double(const Work&)>;

struct Timing {
  double median = 0;  ///< seconds for one run
  double spread = 0;  ///< from the lower to the upper quartile, as a share of the median
  Index samples = 0;
};

/// Warms up, and then samples for about `budget` seconds. Short work is repeated within a sample,
/// so that the clock's grain does not count. Work longer than the budget runs twice in all.
Timing measure(const Clock& clock, const Work& work, double budget);

/// For work that needs setting up each time: `run` returns the seconds of the part that counts. The
/// first run is a warm-up, unless it takes the whole budget.
Timing measure_runs(const std::function<double()>& run, double budget);

}  // namespace texelnet::bench
