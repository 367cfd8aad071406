#pragma once

#include "bench/report.h"

namespace texelnet::bench {

/// Repeats Jung and Oh's sweep of the width of texture X, with the stages timed apart. With no
/// `widths`, it takes the powers of two from 16 to the driver's limit.
Report bench_widths(const mlp::ImageModel& model, GreyView page, std::vector<Index> widths,
                    const Options& options);

}  // namespace texelnet::bench
