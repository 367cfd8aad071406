#pragma once

#include "bench/report.h"

namespace texelnet::bench {

struct MapWork {
  data::AnyMatrix rows;
  som::Grid grid;
};

/// 100 Gaussians of deviation 1, whose centres have deviation 3.
Matrix<float> gaussian_mixture(Index rows, Index columns, std::uint64_t seed);

/// The mean batch epoch of a whole run at somoclu's settings, with the rows on the device. The work
/// depends on how many near ties there are, so it is timed from both kinds of start.
Report bench_som(const std::vector<MapWork>& works, Index epochs, const Options& options);

}  // namespace texelnet::bench
