#pragma once

#include "som/backend.h"

namespace texelnet::som {

/// SIMD and OpenMP threads. Results do not depend on the number of threads.
std::unique_ptr<Backend> make_cpu_backend();

}  // namespace texelnet::som
