#pragma once

#include <glad/gl.h>

#include <glm/vec2.hpp>
#include <span>
#include <utility>

#include "core/matrix.h"

namespace texelnet::gl {

/// The move-only owner of a GL name.
class Object {
 public:
  Object() = default;
  Object(Object&& other) noexcept { swap(other); }
  Object& operator=(Object&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Object() {
    if (id_ != 0) destroy_(id_);
  }

  GLuint id() const { return id_; }

 protected:
  Object(GLuint id, void (*destroy)(GLuint)) : id_(id), destroy_(destroy) {}

 private:
  void swap(Object& other) noexcept {
    std::swap(id_, other.id_);
    std::swap(destroy_, other.destroy_);
  }

  GLuint id_ = 0;
  void (*destroy_)(GLuint) = nullptr;
};

/// One level, sampled at the nearest texel and clamped to its edges.
class Texture : public Object {
 public:
  Texture() = default;
  Texture(GLenum format, glm::ivec2 size);
  /// An array texture.
  Texture(GLenum format, glm::ivec2 size, int layers);

  /// A render target with four samples a pixel.
  static Texture multisampled(GLenum format, glm::ivec2 size);

  glm::ivec2 size() const { return size_; }

  void write(GreyView pixels);
  /// RGBA texels, four floats each, from the corner of the first layer.
  void write(MatrixView<const float> texels);

  void read(const Rect& part, MatrixView<std::uint8_t> pixels) const;
  void read(const Rect& part, MatrixView<float> pixels) const;

 private:
  Texture(GLenum target, glm::ivec2 size, int layers, GLenum format);

  glm::ivec2 size_{0};
  bool layered_ = false;
};

/// A shader storage buffer.
class Buffer : public Object {
 public:
  Buffer();

  /// Grows to at least this size; the contents are then unspecified.
  void reserve(Index bytes);

  /// Sets every byte to zero.
  void clear() const;

  void write(std::span<const std::byte> bytes);
  void write(MatrixView<const float> rows);
  /// From float number `first` on.
  void read(MatrixView<float> rows, Index first = 0) const;
  void bind(GLuint binding) const;

 private:
  Index capacity_ = 0;
};

/// A buffer in the host's memory that stays mapped. The device copies to and from it several times
/// as fast as `Buffer::write` and `Buffer::read` do.
class StagingBuffer : public Object {
 public:
  /// Waits for the device, and gives at least this many bytes. They are kept unless it must grow.
  void* map(Index bytes);

  void copy_to(const Buffer& target, Index bytes) const;
  /// Waits for the bytes, and gives them.
  const void* copy_from(const Buffer& source, Index bytes);

 private:
  Index capacity_ = 0;
  void* data_ = nullptr;
};

class Framebuffer : public Object {
 public:
  Framebuffer() = default;

  /// Output i of the shader goes to `textures[i]`.
  static Framebuffer of_textures(std::span<const GLuint> textures);
  /// Output i of the shader goes to layer `first` + i.
  static Framebuffer of_layers(const Texture& texture, int layers, int first = 0);
  /// For shaders that write only to buffers.
  static Framebuffer without_targets(glm::ivec2 size);

 private:
  explicit Framebuffer(GLuint id);
  void enable_targets(int count) const;
};

/// Overrides a texture's own filters.
class NearestSampler : public Object {
 public:
  NearestSampler();
};

class VertexArray : public Object {
 public:
  VertexArray();
};

/// The GPU's clock, once it has finished all that was queued before.
class Timestamp : public Object {
 public:
  Timestamp();

  /// Waits for it.
  GLuint64 nanoseconds() const;
};

}  // namespace texelnet::gl
