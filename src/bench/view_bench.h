#pragma once

#include "bench/report.h"

namespace texelnet::bench {

struct ViewSizes {
  int nodes = 20'000;
  Index points = 250'000;
  int side = 50;  ///< of the map
  Index rows = 60'000, columns = 784;
  Index epochs = 2000;
};

/// Whole runs of a gas and of a map: alone, and while the viewer draws them at 1280 × 720 with no
/// window. The last frame must equal one that was drawn from an upload.
Report bench_view(const ViewSizes& sizes, const Options& options);

}  // namespace texelnet::bench
