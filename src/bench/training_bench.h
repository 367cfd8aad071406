#pragma once

#include "bench/report.h"

namespace texelnet::bench {

/// How far a trainer's first gradient is from differences of the reference's loss, as a share of
/// its largest entry. The network has these sizes, and tanh between its layers.
double gradient_error(mlp::Backend& backend, const std::vector<Index>& shape, Index batch);

double gradient_tolerance(mlp::Precision precision);

/// Steps of Adam for regression, on each shape of ReLU network and each size of batch.
Report bench_training(const std::vector<std::vector<Index>>& shapes,
                      const std::vector<Index>& batches, const Options& options);

}  // namespace texelnet::bench
