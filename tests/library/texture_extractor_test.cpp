#include <glad/egl.h>
#include <texelnet/texture_extractor.h>
#include <texelnet/texture_network.h>

#include "gl/context.h"
#include "gl/program.h"
#include "graph/reference.h"
#include "mlp_gl/graph_builder.h"
#include "mlp_gl/graph_textures.h"
#include "support/files.h"
#include "support/graphs.h"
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
  for (const GLenum name :
       {GL_CURRENT_PROGRAM, GL_ACTIVE_TEXTURE, GL_DRAW_FRAMEBUFFER_BINDING,
        GL_READ_FRAMEBUFFER_BINDING, GL_VERTEX_ARRAY_BINDING, GL_UNPACK_ALIGNMENT,
        GL_UNPACK_ROW_LENGTH, GL_BLEND, GL_SCISSOR_TEST, GL_SHADER_STORAGE_BUFFER_BINDING}) {
    glGetIntegerv(name, &values.emplace_back());
  }
  const GLint active_unit = values[1];
  for (GLuint unit = 0; unit < 4; ++unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    for (const GLenum name :
         {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING}) {
      glGetIntegerv(name, &values.emplace_back());
    }
    for (const GLenum name : {GL_IMAGE_BINDING_NAME, GL_IMAGE_BINDING_ACCESS,
                              GL_IMAGE_BINDING_FORMAT, GL_SHADER_STORAGE_BUFFER_BINDING,
                              GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE}) {
      glGetIntegeri_v(name, unit, &values.emplace_back());
    }
  }
  glActiveTexture(active_unit);
  return values;
}

/// With four channels in each layer, if there are more than four.
gl::Texture make_texture(const graph::Image<float>& image) {
  const glm::ivec2 size(image.width, image.height);
  const int layers = int(divide_up(image.channels, 4));
  std::vector<float> texels(Index{4} * layers * size.x * size.y, 1.0F);
  for (Index i = 0; i < std::ssize(image.values); ++i) {
    const Index channel = i % image.channels;
    texels[4 * (channel / 4 * size.x * size.y + i / image.channels) + channel % 4] =
        image.values[i];
  }
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  if (layers == 1) {
    gl::Texture texture(GL_RGBA32F, size);
    glTextureSubImage2D(texture.id(), 0, 0, 0, size.x, size.y, GL_RGBA, GL_FLOAT, texels.data());
    return texture;
  }
  gl::Texture texture(GL_RGBA32F, size, layers);
  glTextureSubImage3D(texture.id(), 0, 0, 0, 0, size.x, size.y, layers, GL_RGBA, GL_FLOAT,
                      texels.data());
  return texture;
}

/// How many of the first `channels` channels' values differ from the reference by over 1e-5.
Index wrong_texels(GLuint texture, const graph::Image<double>& expected, Index channels) {
  const Index area = expected.width * expected.height;
  std::vector<float> texels(round_up(channels, 4) * area, NAN);
  glPixelStorei(GL_PACK_ROW_LENGTH, 0);
  glGetTextureImage(texture, 0, GL_RGBA, GL_FLOAT, GLsizei(4 * texels.size()), texels.data());
  Index wrong = 0;
  for (Index i = 0; i < channels * area; ++i) {
    const Index channel = i % channels;
    const float found = texels[4 * (channel / 4 * area + i / channels) + channel % 4];
    wrong += Index(
        !(std::abs(found - expected.values[i / channels * expected.channels + channel]) < 1e-5));
  }
  return wrong;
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

TEST_CASE_TEMPLATE("a network runs between a caller's textures, and its state stays", P,
                   test::GlCompute) {
  const auto context = gl::Context::acquire();
  const test::Scratch folder;
  const graph::Graph graph = test::GraphBuilder(6).convolve(5, 3, {}, 2).graph();
  io::write_model(folder / "net.model", mlp::GraphModel{graph});
  const graph::Image<float> input = test::make_image(6, 37, 21);
  const gl::Texture source = make_texture(input);

  gl::Buffer other;
  other.reserve(1024);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, other.id(), 256, 512);
  other.bind(2);
  glUseProgram(0);  // An earlier test may have left a deleted one in use.
  const std::vector<GLint> before = bindings();
  TextureNetwork network(eglGetProcAddress, folder / "net.model");
  const TextureNetwork::Result result = network.run(source.id());
  CHECK((bindings() == before));
  CHECK((result.width == 19 && result.height == 11));
  CHECK_EQ(wrong_texels(result.texture, graph::run_reference(graph, input.view()), 5), 0);
  CHECK_THROWS_AS(network.run(make_texture(test::make_image(3, 8, 8)).id()), std::runtime_error);
  CHECK_THROWS_AS(network.run(result.texture), std::runtime_error);

  mlp_gl::TextureGraph tiled(graph, GL_RGBA32F, false, {.plane_bytes = 50'000});
  CHECK_EQ(wrong_texels(tiled.run(source.id()).id(), graph::run_reference(graph, input.view()), 5),
           0);
}

TEST_CASE_TEMPLATE("a text model that is a graph gives its mask in a caller's texture", P,
                   test::GlCompute) {
  const auto context = gl::Context::acquire();
  const test::Scratch folder;
  const mlp::GraphModel model{.graph = test::GraphBuilder(3).convolve(2, 3).graph(),
                              .page = mlp::PageSection{0.1F}};
  io::write_model(folder / "text.model", model);
  const graph::Image<float> page = test::make_image(3, 33, 20);
  TextureExtractor extractor(eglGetProcAddress, folder / "text.model");
  graph::Image<double> mask = graph::run_reference(model.graph, page.view());
  for (double& value : mask.values) value = value > 0.1 ? 0 : 1;
  CHECK_EQ(wrong_texels(extractor.extract(make_texture(page).id()), mask, 1), 0);
}

TEST_CASE_TEMPLATE("a window model runs as a network too, bottom first", P, test::GlCompute) {
  const auto context = gl::Context::acquire();
  const test::SamplePage page;
  gl::Texture source(GL_R8, {page.width, page.height});
  source.write(flipped(page.grey));
  TextureNetwork network(eglGetProcAddress, "paper", TextureNetwork::Output::picture,
                         TextureNetwork::FirstRow::bottom);
  CHECK_EQ(page.wrong_pixels(flipped(read_mask(network.run(source.id()).texture, source.size()))),
           0);
}

}  // namespace texelnet
