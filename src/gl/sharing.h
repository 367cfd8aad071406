#pragma once

#include <memory>
#include <string>

#include "gl/shared_buffer.h"

namespace texelnet::gl {

/// A texture that a back end writes (GL_R32F) or reads (GL_R8), on the context's thread.
class SharedTexture : public Texture, public Target, public Source {
 public:
  using Texture::Texture;

  void from_host(MatrixView<const float> rows) override;
  void from_texture(unsigned texture) override;
  void from_device(MatrixView<const float> rows, void* stream) override;
  void to_device(MatrixView<std::uint8_t> pixels, void* stream) override;
};

/// Makes what one back end and the current context share. This class serves the host and shaders.
class Sharing {
 public:
  /// `detour` says why results pass through the host; it is empty if they do not.
  explicit Sharing(std::string detour) : detour_(std::move(detour)) {}
  virtual ~Sharing() = default;

  const std::string& detour() const { return detour_; }

  virtual std::unique_ptr<SharedBuffer> make_buffer(Index rows, Index columns) const {
    return std::make_unique<SharedBuffer>(rows, columns);
  }
  virtual std::unique_ptr<SharedTexture> make_texture(GLenum format, glm::ivec2 size) const {
    return std::make_unique<SharedTexture>(format, size);
  }

 private:
  std::string detour_;
};

}  // namespace texelnet::gl
