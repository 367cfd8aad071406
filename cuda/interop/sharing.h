#pragma once

#include "gl/sharing.h"

namespace texelnet::cuda {

/// Buffers and textures that CUDA writes and reads, device to device, if the current GL context
/// lies on CUDA's device. If not, or with `through_host`, they are copied by way of the host.
std::unique_ptr<gl::Sharing> make_sharing(bool through_host);

/// All that this process has copied from CUDA devices to the host.
Index downloaded_bytes();

}  // namespace texelnet::cuda
