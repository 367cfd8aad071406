#include "gl/objects.h"

#include <fmt/core.h>

#include <numeric>
#include <vector>

#include "core/error.h"
#include "gl/context.h"

namespace texelnet::gl {
namespace {

template <class Create, class... Target>
GLuint create(Create function, Target... target) {
  GLuint id = 0;
  function(target..., 1, &id);
  return id;
}

template <class T>
void read_red(GLuint texture, const Rect& part, GLenum type, MatrixView<T> pixels) {
  if (pixels.empty()) return;
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glPixelStorei(GL_PACK_ROW_LENGTH, GLint(pixels.stride()));
  glGetTextureSubImage(
      texture, 0, GLint(part.x), GLint(part.y), 0, GLsizei(part.width), GLsizei(part.height), 1,
      GL_RED, type, GLsizei(std::min<Index>(part.height * pixels.stride() * sizeof(T), INT32_MAX)),
      pixels.data());
  check_errors();
}

}  // namespace

Texture::Texture(GLenum format, glm::ivec2 size) : Texture(GL_TEXTURE_2D, size, 1, format) {}

Texture::Texture(GLenum format, glm::ivec2 size, int layers)
    : Texture(GL_TEXTURE_2D_ARRAY, size, layers, format) {}

Texture Texture::multisampled(GLenum format, glm::ivec2 size) {
  return {GL_TEXTURE_2D_MULTISAMPLE, size, 1, format};
}

Texture::Texture(GLenum target, glm::ivec2 size, int layers, GLenum format)
    : Object(create(glCreateTextures, target), [](GLuint id) { glDeleteTextures(1, &id); }),
      size_(size),
      layered_(target == GL_TEXTURE_2D_ARRAY) {
  if (target == GL_TEXTURE_2D_MULTISAMPLE) {
    glTextureStorage2DMultisample(id(), 4, format, size.x, size.y, GL_TRUE);
    return;
  }
  if (layered_) {
    glTextureStorage3D(id(), 1, format, size.x, size.y, layers);
  } else {
    glTextureStorage2D(id(), 1, format, size.x, size.y);
  }
  glTextureParameteri(id(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTextureParameteri(id(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  glTextureParameteri(id(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTextureParameteri(id(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check_errors();
}

void Texture::write(GreyView pixels) {
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, GLint(pixels.stride()));
  glTextureSubImage2D(id(), 0, 0, 0, GLsizei(pixels.columns()), GLsizei(pixels.rows()), GL_RED,
                      GL_UNSIGNED_BYTE, pixels.data());
}

void Texture::write(MatrixView<const float> texels) {
  const glm::ivec2 size(texels.columns() / 4, texels.rows());
  glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, GLint(texels.stride() / 4));
  if (layered_) {
    glTextureSubImage3D(id(), 0, 0, 0, 0, size.x, size.y, 1, GL_RGBA, GL_FLOAT, texels.data());
  } else {
    glTextureSubImage2D(id(), 0, 0, 0, size.x, size.y, GL_RGBA, GL_FLOAT, texels.data());
  }
}

void Texture::read(const Rect& part, MatrixView<std::uint8_t> pixels) const {
  read_red(id(), part, GL_UNSIGNED_BYTE, pixels);
}

void Texture::read(const Rect& part, MatrixView<float> pixels) const {
  read_red(id(), part, GL_FLOAT, pixels);
}

Buffer::Buffer() : Object(create(glCreateBuffers), [](GLuint id) { glDeleteBuffers(1, &id); }) {}

void Buffer::reserve(Index bytes) {
  if (bytes <= capacity_) return;
  // Immutable storage: NVIDIA's driver moves a mutable buffer to host memory if it is often
  // written.
  if (capacity_ > 0) *this = Buffer();
  glNamedBufferStorage(id(), bytes, nullptr, GL_DYNAMIC_STORAGE_BIT);
  check_errors();
  capacity_ = bytes;
}

void Buffer::clear() const {
  glClearNamedBufferData(id(), GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, nullptr);
}

void Buffer::write(std::span<const std::byte> bytes) {
  reserve(std::ssize(bytes));
  glNamedBufferSubData(id(), 0, std::ssize(bytes), bytes.data());
}

void Buffer::write(MatrixView<const float> rows) {
  Matrix<float> dense;
  if (rows.stride() != rows.columns()) {
    dense.reshape(rows.rows(), rows.columns());
    copy(rows, dense.view());
    rows = std::as_const(dense);
  }
  write(std::as_bytes(std::span(rows.data(), rows.rows() * rows.columns())));
}

void Buffer::read(MatrixView<float> rows, Index first) const {
  if (rows.stride() != rows.columns()) {
    Matrix<float> dense(rows.rows(), rows.columns());
    read(dense, first);
    return copy(dense.view(), rows);
  }
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  glGetNamedBufferSubData(id(), first * Index{sizeof(float)},
                          rows.rows() * rows.columns() * Index{sizeof(float)}, rows.data());
  check_errors();
}

void Buffer::bind(GLuint binding) const {
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, binding, id());
}

void* StagingBuffer::map(Index bytes) {
  glFinish();
  if (bytes <= capacity_) return data_;
  constexpr GLbitfield access =
      GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
  capacity_ = 0;
  Object::operator=(Buffer());
  glNamedBufferStorage(id(), bytes, nullptr, access | GL_CLIENT_STORAGE_BIT);
  data_ = glMapNamedBufferRange(id(), 0, bytes, access);
  check_errors();
  capacity_ = bytes;
  return data_;
}

void StagingBuffer::copy_to(const Buffer& target, Index bytes) const {
  glCopyNamedBufferSubData(id(), target.id(), 0, 0, bytes);
}

const void* StagingBuffer::copy_from(const Buffer& source, Index bytes) {
  if (bytes > capacity_) map(bytes);
  glCopyNamedBufferSubData(source.id(), id(), 0, 0, bytes);
  glFinish();
  check_errors();
  return data_;
}

Framebuffer::Framebuffer(GLuint id)
    : Object(id, [](GLuint name) { glDeleteFramebuffers(1, &name); }) {}

Framebuffer Framebuffer::of_textures(std::span<const GLuint> textures) {
  Framebuffer target(create(glCreateFramebuffers));
  for (GLuint i = 0; i < textures.size(); ++i) {
    glNamedFramebufferTexture(target.id(), GL_COLOR_ATTACHMENT0 + i, textures[i], 0);
  }
  target.enable_targets(int(textures.size()));
  return target;
}

Framebuffer Framebuffer::of_layers(const Texture& texture, int layers, int first) {
  Framebuffer target(create(glCreateFramebuffers));
  for (int i = 0; i < layers; ++i) {
    glNamedFramebufferTextureLayer(target.id(), GL_COLOR_ATTACHMENT0 + i, texture.id(), 0,
                                   first + i);
  }
  target.enable_targets(layers);
  return target;
}

Framebuffer Framebuffer::without_targets(glm::ivec2 size) {
  Framebuffer target(create(glCreateFramebuffers));
  glNamedFramebufferParameteri(target.id(), GL_FRAMEBUFFER_DEFAULT_WIDTH, size.x);
  glNamedFramebufferParameteri(target.id(), GL_FRAMEBUFFER_DEFAULT_HEIGHT, size.y);
  target.enable_targets(0);
  return target;
}

void Framebuffer::enable_targets(int count) const {
  std::vector<GLenum> targets(count);
  std::iota(targets.begin(), targets.end(), GL_COLOR_ATTACHMENT0);
  glNamedFramebufferDrawBuffers(id(), count, targets.data());
  const GLenum status = glCheckNamedFramebufferStatus(id(), GL_DRAW_FRAMEBUFFER);
  if (status != GL_FRAMEBUFFER_COMPLETE) {
    throw Error(fmt::format("OpenGL cannot render to the target (status {:#06x})", status));
  }
}

NearestSampler::NearestSampler()
    : Object(create(glCreateSamplers), [](GLuint id) { glDeleteSamplers(1, &id); }) {
  glSamplerParameteri(id(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glSamplerParameteri(id(), GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

VertexArray::VertexArray()
    : Object(create(glCreateVertexArrays), [](GLuint id) { glDeleteVertexArrays(1, &id); }) {}

Timestamp::Timestamp()
    : Object(create(glCreateQueries, GLenum{GL_TIMESTAMP}),
             [](GLuint id) { glDeleteQueries(1, &id); }) {
  glQueryCounter(id(), GL_TIMESTAMP);
}

GLuint64 Timestamp::nanoseconds() const {
  GLuint64 value = 0;
  glGetQueryObjectui64v(id(), GL_QUERY_RESULT, &value);
  return value;
}

}  // namespace texelnet::gl
