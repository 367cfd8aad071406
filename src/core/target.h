#pragma once

#include "core/error.h"
#include "core/matrix.h"

/// How results pass between a back end and a renderer, neither of which knows the other. A `stream`
/// is a cudaStream_t, and rows on a device are complete once it has run what it holds now.
namespace texelnet {

/// Where a trainer or an engine publishes what is to be drawn.
class Target {
 public:
  virtual ~Target() = default;

  virtual void from_host(MatrixView<const float> rows) = 0;

  /// `rows` lie in a CUDA device's memory, and are read in `stream`.
  virtual void from_device(MatrixView<const float> rows, void* stream) = 0;

  /// `texture` holds one float a texel, and belongs to the current GL context.
  virtual void from_texture(unsigned /*texture*/) { throw Error("this target takes no textures"); }
};

/// A grey picture that a renderer holds.
class Source {
 public:
  virtual ~Source() = default;

  /// Copies it to `pixels`, in a CUDA device's memory, in `stream`.
  virtual void to_device(MatrixView<std::uint8_t> pixels, void* stream) = 0;
};

}  // namespace texelnet
