#include "mlp_gl/compute_page.h"

#include <fmt/core.h>

#include "embedded/shaders.h"
#include "mlp_gl/gl_backend.h"
#include "mlp_gl/network_glsl.h"

namespace texelnet::mlp_gl {
namespace {

constexpr int group_side = 32;  ///< of the square of pixels that a work group owns

}  // namespace

bool ComputePage::suits(const mlp::ImageModel& model) {
  return model.is_plain() && can_fuse(model.network()) && model.reach() <= max_reach;
}

ComputePage::ComputePage(const mlp::ImageModel& model)
    : program_({fmt::format("const int SIDE = {}, REACH = {};\n", group_side, model.reach()),
                window_glsl(model), shaders::grey_glsl, shaders::fused_page_comp}) {
  program_.set("threshold", model.threshold());
}

void ComputePage::run(const Textures& textures, const Rect& part) const {
  glBindImageTexture(0, textures.mask, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R8);
  glBindImageTexture(1, textures.probability, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
  program_.sample("page", 0, textures.page)
      .set("colour", textures.colour)
      .set("keep_probability", textures.probability != 0)
      .set("origin", glm::ivec2(part.x, part.y))
      .dispatch(divide_up(glm::ivec2(part.width, part.height), group_side));
}

}  // namespace texelnet::mlp_gl
