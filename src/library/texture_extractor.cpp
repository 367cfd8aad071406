#include "texelnet/texture_extractor.h"

#include "core/error.h"
#include "gl/context.h"
#include "gl/saved_state.h"
#include "io/model/model_file.h"
#include "mlp_gl/compute_page.h"

namespace texelnet {
namespace {

mlp::ImageModel upside_down(const mlp::ImageModel& model) {
  std::vector<mlp::Tap> taps = model.taps();
  for (mlp::Tap& tap : taps) tap.y = -tap.y;
  return {model.preprocessing(), taps, model.network(), model.threshold()};
}

int level_parameter(GLuint texture, GLenum name) {
  GLint value = 0;
  glGetTextureLevelParameteriv(texture, 0, name, &value);
  return value;
}

}  // namespace

struct __attribute__((visibility("hidden"))) TextureExtractor::State {
  mlp_gl::ComputePage shader;
  Index pixels_per_dispatch;
  gl::NearestSampler sampler;  ///< so that the caller's filters and mipmaps do not matter
  gl::Texture mask;
};

TextureExtractor::TextureExtractor(Loader loader, const std::string& model, FirstRow first_row) {
  if (loader == nullptr || gladLoadGL(loader) < GLAD_MAKE_VERSION(4, 5)) {
    throw Unavailable("no context of OpenGL 4.5 or newer is current");
  }
  const mlp::ImageModel read = io::read_image_model(model);
  if (!read.is_plain()) throw FileError(model, "it has stages, and does not fit in one shader");
  if (!mlp_gl::ComputePage::suits(read)) throw FileError(model, "too large for one shader");
  state_.reset(new State{mlp_gl::ComputePage(first_row == FirstRow::top ? read : upside_down(read)),
                         gl::Limits().work_per_draw / read.network().weight_count()});
}

TextureExtractor::~TextureExtractor() = default;
TextureExtractor::TextureExtractor(TextureExtractor&&) noexcept = default;
TextureExtractor& TextureExtractor::operator=(TextureExtractor&&) noexcept = default;

unsigned TextureExtractor::extract(unsigned page) {
  GLint target = 0;
  if (glIsTexture(page) == GL_TRUE) glGetTextureParameteriv(page, GL_TEXTURE_TARGET, &target);
  if (target != GL_TEXTURE_2D || level_parameter(page, GL_TEXTURE_WIDTH) == 0) {
    throw Error("the page is not a GL_TEXTURE_2D with an image");
  }
  if (page == state_->mask.id()) throw Error("the page is this extractor's own result");
  const glm::ivec2 size(level_parameter(page, GL_TEXTURE_WIDTH),
                        level_parameter(page, GL_TEXTURE_HEIGHT));
  if (size != state_->mask.size()) state_->mask = gl::Texture(GL_R8, size);

  const gl::SavedComputeState saved;
  glBindSampler(0, state_->sampler.id());
  const mlp_gl::ComputePage::Textures textures{page, state_->mask.id(), 0,
                                               level_parameter(page, GL_TEXTURE_BLUE_SIZE) > 0};
  const Index lines = round_up(divide_up(state_->pixels_per_dispatch, size.x), 32);
  for (Index top = 0; top < size.y; top += lines) {
    state_->shader.run(textures, {0, top, size.x, std::min(lines, size.y - top)});
  }
  glMemoryBarrier(GL_ALL_BARRIER_BITS);  // The caller may use the result in any way.
  gl::check_errors();
  return state_->mask.id();
}

}  // namespace texelnet
