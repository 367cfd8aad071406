#pragma once

#include <glad/gl.h>

#include <array>

namespace texelnet::gl {

/// For someone else's context, which is current. Throws `Unavailable` below OpenGL 4.5.
void load_functions(GLADloadfunc loader);

/// Puts back, when it ends, what a compute shader's launch changes in someone else's context: the
/// program, the textures and the sampler of unit 0, image units 0 and 1, and storage buffers 0
/// to 2.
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

  struct Range {
    GLint64 buffer, start, size;
  };

  GLint program_, active_unit_, buffer_, texture_, array_texture_, sampler_;
  std::array<Range, 3> ranges_{};
  std::array<Image, 2> images_{};
};

}  // namespace texelnet::gl
