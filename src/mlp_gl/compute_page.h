#pragma once

#include "gl/program.h"
#include "mlp/image_model.h"

namespace texelnet::mlp_gl {

/// An image model as one compute shader, from texture to texture. It changes the current program,
/// texture unit 0 and image units 0 and 1, and no other state.
class ComputePage {
 public:
  /// The widest window whose pixels fit the 32 KiB of shared memory that OpenGL promises.
  static constexpr int max_reach = 29;

  static bool suits(const mlp::ImageModel& model);

  explicit ComputePage(const mlp::ImageModel& model);

  struct Textures {
    GLuint page, mask;
    GLuint probability;   ///< 0 if it is not wanted
    bool colour = false;  ///< take the page's luma, not its red
  };

  /// Fills `part` of the results. Its corner is a multiple of 32.
  void run(const Textures& textures, const Rect& part) const;

 private:
  gl::Program program_;
};

}  // namespace texelnet::mlp_gl
