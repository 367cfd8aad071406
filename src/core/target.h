#pragma once

#include "core/matrix.h"

namespace texelnet {

/// Where a trainer publishes what is to be drawn. Rows arrive with no gaps between them.
class Target {
 public:
  virtual ~Target() = default;

  virtual void from_host(MatrixView<const float> rows) = 0;

  /// `rows` lie in a CUDA device's memory, and are complete once `stream`, a cudaStream_t, has run
  /// what it holds now. They are read in that stream.
  virtual void from_device(MatrixView<const float> rows, void* stream) = 0;
};

}  // namespace texelnet
