#pragma once

#include <memory>

#include "gl/shared_buffer.h"

namespace texelnet::cuda {

/// A shared buffer that CUDA writes, device to device. Throws `Unavailable` unless the current GL
/// context lies on a CUDA device.
std::unique_ptr<gl::SharedBuffer> make_registered_buffer(Index rows, Index columns);

}  // namespace texelnet::cuda
