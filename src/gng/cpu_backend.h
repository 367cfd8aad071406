#pragma once

#include "gng/backend.h"

namespace texelnet::gng {

/// A thread for each stream; all threads in batch mode.
std::unique_ptr<Backend> make_cpu_backend();

}  // namespace texelnet::gng
