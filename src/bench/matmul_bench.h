#pragma once

#include "bench/report.h"

namespace texelnet::bench {

/// W is m × k, and X is k × n: n input vectors of k values go through m units.
struct ProductShape {
  Index m, k, n;
};

/// Squares from 64 to 8,192, the paper's hidden layer, and some odd shapes.
std::vector<ProductShape> default_product_shapes();

/// One product through shaders, CUDA, cuBLAS and the CPU. Each result is checked, then timed.
Report bench_matmul(const std::vector<ProductShape>& shapes, const Options& options);

}  // namespace texelnet::bench
