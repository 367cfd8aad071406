#pragma once

#include "gng/backend.h"

namespace texelnet::cuda {

/// On this GPU, for the calling thread. Throws `Unavailable`.
std::unique_ptr<gng::Backend> make_gng_backend(int gpu);

/// 0 without a driver.
int count_gpus();

}  // namespace texelnet::cuda
