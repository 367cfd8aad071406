#pragma once

#include "cuda/runtime/device.h"
#include "mlp/trainer.h"

namespace texelnet::cuda {

/// Keeps all the examples on the GPU.
std::unique_ptr<mlp::Trainer> make_cuda_trainer(const Device& device,
                                                const mlp::TrainingTask& task);

}  // namespace texelnet::cuda
