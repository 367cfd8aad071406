#pragma once

#include "mlp/backend.h"

namespace texelnet::mlp {

/// SIMD and OpenMP threads. Results do not depend on the number of threads.
std::unique_ptr<Backend> make_cpu_backend();

/// The threads that it uses: every core, or OMP_NUM_THREADS.
int cpu_threads();

}  // namespace texelnet::mlp
