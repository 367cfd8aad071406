#include <glad/egl.h>
#include <texelnet/texture_extractor.h>

#include "gl/context.h"
#include "gl/program.h"
#include "support/networks.h"
#include "support/sample_page.h"

namespace texelnet {
namespace {

GreyImage read_mask(GLuint texture, glm::ivec2 size) {
  GreyImage mask(size.y, size.x, 1);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_PACK_ROW_LENGTH, 0);
  glGetTextureImage(texture, 0, GL_RED, GL_UNSIGNED_BYTE, GLsizei(mask.size()),
                    mask.values().data());
  return mask;
}

GreyImage flipped(const GreyImage& image) {
  GreyImage result = image;
  for (Index y = 0; y < image.rows(); ++y)
    std::ranges::copy(image.row(y), result.row(image.rows() - 1 - y).begin());
  return result;
}

std::vector<GLint> bindings() {
  std::vector<GLint> values;
  for (const GLenum name : {GL_CURRENT_PROGRAM, GL_ACTIVE_TEXTURE, GL_DRAW_FRAMEBUFFER_BINDING,
                            GL_READ_FRAMEBUFFER_BINDING, GL_VERTEX_ARRAY_BINDING,
                            GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_BLEND, GL_SCISSOR_TEST}) {
    glGetIntegerv(name, &values.emplace_back());
  }
  const GLint active_unit = values[1];
  for (GLuint unit = 0; unit < 4; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name :
         {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING}) {
      glGetIntegerv(name, &values.emplace_back());
    }
    for (const GLenum name :
         {GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_ACCESS, GL_IMAGE_BINDING_FORMAT}) {
      glGetIntegeri_v(name, unit, &values.emplace_back());
    }
  }
  glActiveTexture(active_unit);
  return values;
}

}  // namespace

TEST_CASE_TEMPLATE("a caller's texture gives our mask, and its state stays", P, test::GlCompute) {
  const auto context = gl::Context::acquire();
  const test::SamplePage page;
  gl::Texture source(GL_R8, {page.width, page.height});
  source.write(page.grey);

  const gl::Program program({"layout(local_size_x = 1) in; void main() {}"});
  const gl::Texture other(GL_RGBA8, {4, 4});
  const gl::NearestSampler sampler;
  glUseProgram(program.id());
  glBindTextureUnit(0, other.id());
  glBindSampler(0, sampler.id());
  glBindImageTexture(1, other.id(), 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA8);
  glActiveTexture(GL_TEXTURE3);
  const std::vector<GLint> before = bindings();

  TextureExtractor extractor(eglGetProcAddress);
  const GLuint mask = extractor.extract(source.id());
  CHECK((bindings() == before));
  CHECK_EQ(page.wrong_pixels(read_mask(mask, source.size())), 0);
  CHECK_THROWS_AS(extractor.extract(mask), std::runtime_error);
  CHECK_THROWS_AS(extractor.extract(987654), std::runtime_error);
  CHECK_THROWS_AS(TextureExtractor(eglGetProcAddress, "missing.model"), std::runtime_error);
  glActiveTexture(GL_TEXTURE0);
  glUseProgram(0);
}

TEST_CASE_TEMPLATE("a rendered colour texture, bottom first and with no mipmaps, works", P,
                   test::GlCompute) {
  const auto context = gl::Context::acquire();
  const test::SamplePage page;
  std::vector<Rgb> colours;
  const GreyImage upside_down = flipped(page.grey);
  for (const std::uint8_t tone : upside_down.values()) colours.push_back({tone, tone, tone});
  GLuint source = 0;
  glGenTextures(1, &source);
  glBindTexture(GL_TEXTURE_2D, source);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, page.width, page.height, 0, GL_RGB, GL_UNSIGNED_BYTE,
               colours.data());

  TextureExtractor extractor(eglGetProcAddress, "paper", TextureExtractor::FirstRow::bottom);
  CHECK_EQ(
      page.wrong_pixels(flipped(read_mask(extractor.extract(source), {page.width, page.height}))),
      0);
  glDeleteTextures(1, &source);
}

TEST_CASE_TEMPLATE("a texture too large for one dispatch has no seam", P, test::GlCompute) {
  const auto backend = P::open();
  const GreyImage page = test::make_noise(4001, 900);
  gl::Texture source(GL_R8, {4001, 900});
  source.write(page);
  TextureExtractor extractor(eglGetProcAddress);
  const GreyImage mask = read_mask(extractor.extract(source.id()), source.size());

  const mlp::ImageModel model = io::read_image_model("paper");
  const Rect strip{3980, 0, 21, 900};
  CHECK_EQ(mlp::reference::wrong_pixels(mask.view().block(strip),
                                        mlp::reference::run(model, page, strip), model.threshold(),
                                        1e-5),
           0);
}

}  // namespace texelnet
