#include "gl/sharing.h"

namespace texelnet::gl {

void SharedTexture::from_host(MatrixView<const float> rows) {
  glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, GLint(rows.stride()));
  glTextureSubImage2D(id(), 0, 0, 0, size().x, size().y, GL_RED, GL_FLOAT, rows.data());
}

void SharedTexture::from_texture(unsigned texture) {
  glCopyImageSubData(texture, GL_TEXTURE_2D, 0, 0, 0, 0, id(), GL_TEXTURE_2D, 0, 0, 0, 0, size().x,
                     size().y, 1);
}

void SharedTexture::from_device(MatrixView<const float> /*rows*/, void* /*stream*/) {
  throw Error("this texture is not shared with CUDA");
}

void SharedTexture::to_device(MatrixView<std::uint8_t> /*pixels*/, void* /*stream*/) {
  throw Error("this texture is not shared with CUDA");
}

}  // namespace texelnet::gl
