#pragma once

#include <glad/gl.h>

#include <array>

namespace texelnet::gl {

/// Puts back, when it ends, what a compute shader's launch changes in someone else's context: the
/// program, the 2-D texture and the sampler of unit 0, and image units 0 and 1.
class SavedComputeState {
 public:
  SavedComputeState();
  ~SavedComputeState();
  SavedComputeState(const SavedComputeState&) = delete;
  SavedComputeState& operator=(const SavedComputeState&) = delete;

 private:
  struct Image {
    GLint texture, level, layered, layer, access, format;
  };

  GLint program_, active_unit_, texture_, sampler_;
  std::array<Image, 2> images_{};
};

}  // namespace texelnet::gl
