#pragma once

#include "bench/report.h"

/// Whole networks on every back end. Each result is checked against the reference, then timed.
namespace texelnet::bench {

Report bench_extract(const mlp::ImageModel& model, GreyView page, const Options& options);

/// Random networks with ReLU hidden layers and an identity output, on normal random rows.
Report bench_mlp(const std::vector<std::vector<Index>>& shapes, Index rows, const Options& options);

}  // namespace texelnet::bench
