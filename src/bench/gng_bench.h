#pragma once

#include "bench/report.h"

namespace texelnet::bench {

/// What is empty is generated.
struct GasInputs {
  gng::Cloud cloud, shape;
  std::vector<gng::Cloud> frames;
};

struct GasSizes {
  std::vector<Index> nodes{5000, 20'000};
  std::vector<Index> streams{1, 2, 4, 8, 16, 64, 128, 256};
  Index batch_nodes = 1'000'000;
};

/// Random points on a rolling surface.
gng::Cloud hills(Index count);

/// How far a young graph ends from that of the double-precision reference. A long run cannot be
/// compared, since rounding decides a tie sooner or later.
double reference_error(gng::Backend& backend, gng::Search search);

/// The experiments of Orts-Escolano and others on full-grown graphs, and then tracking and batch
/// mode. Paths are "cuda exact", "cpu paper", "cuda track", "cpu batch" and so on.
Report bench_gng(GasInputs inputs, const GasSizes& sizes, const Options& options);

}  // namespace texelnet::bench
