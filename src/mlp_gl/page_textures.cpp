#include "mlp_gl/page_textures.h"

#include <array>

namespace texelnet::mlp_gl {

void PageTextures::upload(GreyView tile) {
  const glm::ivec2 tile_size(tile.columns(), tile.rows());
  if (tile_size != size()) page_ = gl::Texture(GL_R8, tile_size);
  page_.write(tile);
}

const gl::Framebuffer& PageTextures::prepare_results(bool keep_probability) {
  if (mask_.size() != size() || keep_probability != (probability_.id() != 0)) {
    mask_ = gl::Texture(GL_R8, size());
    probability_ = keep_probability ? gl::Texture(GL_R32F, size()) : gl::Texture();
    const std::array textures{mask_.id(), probability_.id()};
    target_ = gl::Framebuffer::of_textures(std::span(textures).first(keep_probability ? 2 : 1));
  }
  return target_;
}

void PageTextures::download(const Rect& part, const mlp::PageOutputs& outputs) const {
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  mask_.read(part, outputs.mask);
  probability_.read(part, outputs.probability);
}

void PageTextures::publish(Target& target) const {
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  target.from_texture(probability_.id());
}

}  // namespace texelnet::mlp_gl
