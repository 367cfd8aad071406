#include "render/render_target.h"

#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include "gl/context.h"
#include "render/colours.h"

namespace texelnet::render {
namespace {

constexpr int scale_unit = 7;  // as in shaders/view/scale.glsl
constexpr std::array ground{0.075F, 0.08F, 0.095F, 1.0F};

}  // namespace

bool Area::holds(glm::vec2 point) const {
  return all(greaterThanEqual(point, corner)) && all(lessThan(point, end()));
}

Area Area::inset(glm::vec4 margins) const {
  const glm::vec2 before(margins.x, margins.y);
  return {corner + before, glm::max(size - before - glm::vec2(margins.z, margins.w), 1.0F)};
}

Area Area::fitted(glm::vec2 shape) const {
  const glm::vec2 inner =
      glm::max(floor(shape * std::min(size.x / shape.x, size.y / shape.y)), 1.0F);
  return {floor(centre() - inner / 2.0F), inner};
}

std::vector<Area> Area::tiles(Index count, glm::vec2 shape) const {
  glm::vec2 best(0);
  Index across = 1;
  const auto scale = [&](glm::vec2 tile) { return std::min(tile.x / shape.x, tile.y / shape.y); };
  for (Index columns = 1; columns <= count; ++columns) {
    const glm::vec2 tile = size / glm::vec2(columns, divide_up(count, columns));
    if (scale(tile) > scale(best)) std::tie(best, across) = std::pair(tile, columns);
  }
  std::vector<Area> all(count);
  for (Index i = 0; i < count; ++i) {
    all[i] = {floor(corner + best * glm::vec2(i % across, i / across)),
              glm::max(floor(best), 1.0F)};
  }
  return all;
}

void Area::enter() const {
  const glm::ivec2 first = corner;
  const glm::ivec2 extent = glm::max(size, 0.0F);
  glViewport(first.x, first.y, extent.x, extent.y);
  glScissor(first.x, first.y, extent.x, extent.y);
}

RenderTarget::RenderTarget() : scale_(GL_RGBA8, {256, 1}) {
  Matrix<float> colours(256, 4);
  for (Index i = 0; i < 256; ++i) {
    std::ranges::transform(viridis(float(i) / 255), &colours(i, 0),
                           [](float tone) { return tone / 255; });
  }
  scale_.write(MatrixView<const float>(colours.values().data(), 1, colours.size(), colours.size()));
}

void RenderTarget::begin(glm::ivec2 size) {
  if (size != pixels_.size()) {
    pixels_ = gl::Texture(GL_RGBA8, size);
    samples_ = gl::Texture::multisampled(GL_RGBA8, size);
    depths_ = gl::Texture::multisampled(GL_DEPTH_COMPONENT24, size);
    resolved_ = gl::Framebuffer::of_textures(std::array{pixels_.id()});
    multisampled_ = gl::Framebuffer::of_textures(std::array{samples_.id()});
    glNamedFramebufferTexture(multisampled_.id(), GL_DEPTH_ATTACHMENT, depths_.id(), 0);
  }
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, multisampled_.id());
  glClearBufferfv(GL_COLOR, 0, ground.data());
  glClear(GL_DEPTH_BUFFER_BIT);
  glBindVertexArray(no_vertices_.id());
  glBindTextureUnit(scale_unit, scale_.id());
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  for (const GLenum feature : {GL_BLEND, GL_SCISSOR_TEST, GL_PROGRAM_POINT_SIZE}) glEnable(feature);
}

void RenderTarget::end() const {
  for (const GLenum feature : {GL_BLEND, GL_SCISSOR_TEST}) glDisable(feature);
  const glm::ivec2 size = pixels_.size();
  glBlitNamedFramebuffer(multisampled_.id(), resolved_.id(), 0, 0, size.x, size.y, 0, 0, size.x,
                         size.y, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  gl::check_errors();
}

ColourImage RenderTarget::read() const {
  ColourImage image(pixels_.size().y, pixels_.size().x);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_PACK_ROW_LENGTH, 0);
  glGetTextureImage(pixels_.id(), 0, GL_RGB, GL_UNSIGNED_BYTE, GLsizei(image.values().size_bytes()),
                    image.values().data());
  gl::check_errors();
  return image;
}

void RenderTarget::present() const {
  const glm::ivec2 size = pixels_.size();
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  glBlitNamedFramebuffer(resolved_.id(), 0, 0, 0, size.x, size.y, 0, size.y, size.x, 0,
                         GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

}  // namespace texelnet::render
