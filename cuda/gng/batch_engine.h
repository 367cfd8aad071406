#pragma once

#include "cuda/runtime/device.h"
#include "gng/batch.h"

namespace texelnet::cuda {

std::unique_ptr<gng::BatchEngine> make_batch_engine(const Device& device, const gng::Points& points,
                                                    const gng::Points& nodes, int max_nodes);

}  // namespace texelnet::cuda
