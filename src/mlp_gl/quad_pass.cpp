#include "mlp_gl/quad_pass.h"

#include "embedded/shaders.h"

namespace texelnet::mlp_gl {

QuadPass::QuadPass(gl::Sources fragment) : Program({shaders::quad_vert}, fragment) {}

void QuadPass::draw(const gl::Framebuffer& target, glm::ivec2 size, glm::ivec2 origin) const {
  set("target_size", glm::vec2(size));
  glUseProgram(id());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target.id());
  glViewport(origin.x, origin.y, size.x, size.y);
  glBindVertexArray(no_vertices_.id());
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace texelnet::mlp_gl
