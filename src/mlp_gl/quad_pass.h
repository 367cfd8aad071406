#pragma once

#include "gl/program.h"

namespace texelnet::mlp_gl {

/// A fragment shader that is run over a rectangle, behind shaders/quad.vert.
class QuadPass : public gl::Program {
 public:
  explicit QuadPass(gl::Sources fragment);

  void draw(const gl::Framebuffer& target, glm::ivec2 size, glm::ivec2 origin = {0, 0}) const;

 private:
  gl::VertexArray no_vertices_;
};

}  // namespace texelnet::mlp_gl
