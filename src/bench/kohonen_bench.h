#pragma once

#include "bench/report.h"
#include "io/file/files.h"

namespace texelnet::bench {

/// Trains with the paper's counts in each schedule, and sets times and F-measures beside the
/// paper's. Each folder holds the four IDX files of its data set, or is empty to leave it out.
Report bench_kohonen(const io::Path& mnist, const io::Path& fashion, const Options& options);

}  // namespace texelnet::bench
