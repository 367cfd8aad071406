#pragma once

#include "core/reporter.h"
#include "io/file/files.h"
#include "som/backend.h"

namespace texelnet::jobs {

/// Trains a map so that a run that is killed can go on. Only the first rank touches the file.
class MapCheckpoints {
 public:
  /// A file that is `kept` is also written after the first step and the last, and is not removed.
  MapCheckpoints(io::Path file, bool kept) : file_(std::move(file)), kept_(kept) {}

  /// With `resume`, from the file if there is one.
  Matrix<float> train(som::Backend& backend, som::MapTask& task, bool resume, Reporter& reporter);

  /// Once the model is safe.
  void clear_up() const;

 private:
  /// Gives the task the file's units as its start, and returns the steps that made them.
  Index restore(som::MapTask& task, Reporter& reporter);

  io::Path file_;
  bool kept_, used_ = false;
};

}  // namespace texelnet::jobs
