#pragma once

#include "io/file/files.h"
#include "som/map_task.h"

namespace texelnet::io {

/// A map between two steps of its training. The steps that follow depend on nothing else.
struct MapCheckpoint {
  Matrix<float> units;
  Index steps = 0;
};

/// Sums up a task: its options, and the statistics of its rows. It is the same on any number of
/// ranks.
std::string fingerprint(const som::MapTask& task);

void write_checkpoint(const Path& path, const MapCheckpoint& checkpoint,
                      const std::string& fingerprint);

/// Throws if the checkpoint belongs to another task.
MapCheckpoint read_checkpoint(const Path& path, const som::MapTask& task);

}  // namespace texelnet::io
