#pragma once

#include "io/file/files.h"
#include "mlp/training.h"

namespace texelnet::io {

/// Sums up a task: its data, network and options, but not the number of epochs, so a run can be
/// made longer.
std::string fingerprint(const mlp::TrainingTask& task);

void write_checkpoint(const Path& path, const mlp::Checkpoint& checkpoint,
                      const std::string& fingerprint);

/// Throws if the checkpoint belongs to another task.
mlp::Checkpoint read_checkpoint(const Path& path, const mlp::TrainingTask& task);

}  // namespace texelnet::io
