#pragma once

#include "mlp/trainer.h"

namespace texelnet::mlp {

std::unique_ptr<Trainer> make_cpu_trainer(const TrainingTask& task);

}  // namespace texelnet::mlp
