#include "gl/saved_state.h"

#include "core/error.h"

namespace texelnet::gl {
namespace {

GLint current(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

GLint current(GLenum name, GLuint unit) {
  GLint value = 0;
  glGetIntegeri_v(name, unit, &value);
  return value;
}

}  // namespace

void load_functions(GLADloadfunc loader) {
  if (loader == nullptr || gladLoadGL(loader) < GLAD_MAKE_VERSION(4, 5))
    throw Unavailable("no context of OpenGL 4.5 or newer is current");
}

SavedComputeState::SavedComputeState()
    : program_(current(GL_CURRENT_PROGRAM)),
      active_unit_(current(GL_ACTIVE_TEXTURE)),
      buffer_(current(GL_SHADER_STORAGE_BUFFER_BINDING)) {
  glActiveTexture(GL_TEXTURE0);
  texture_ = current(GL_TEXTURE_BINDING_2D);
  array_texture_ = current(GL_TEXTURE_BINDING_2D_ARRAY);
  sampler_ = current(GL_SAMPLER_BINDING);
  for (GLuint index = 0; Range & range : ranges_) {
    glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_BINDING, index, &range.buffer);
    glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, index, &range.start);
    glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_SIZE, index++, &range.size);
  }
  for (GLuint unit = 0; unit < images_.size(); ++unit) {
    images_.at(unit) = {
        current(GL_IMAGE_BINDING_NAME, unit),    current(GL_IMAGE_BINDING_LEVEL, unit),
        current(GL_IMAGE_BINDING_LAYERED, unit), current(GL_IMAGE_BINDING_LAYER, unit),
        current(GL_IMAGE_BINDING_ACCESS, unit),  current(GL_IMAGE_BINDING_FORMAT, unit)};
  }
}

SavedComputeState::~SavedComputeState() {
  for (GLuint unit = 0; unit < images_.size(); ++unit) {
    const Image& image = images_[unit];
    glBindImageTexture(unit, image.texture, image.level, GLboolean(image.layered), image.layer,
                       image.access, image.format);
  }
  for (GLuint index = 0; const auto& [buffer, start, size] : ranges_) {
    if (size == 0) {
      glBindBufferBase(GL_SHADER_STORAGE_BUFFER, index++, GLuint(buffer));
    } else {
      glBindBufferRange(GL_SHADER_STORAGE_BUFFER, index++, GLuint(buffer), start, size);
    }
  }
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer_);
  glBindSampler(0, sampler_);
  glBindTexture(GL_TEXTURE_2D_ARRAY, array_texture_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glActiveTexture(active_unit_);
  // A program that was deleted while in use is gone now.
  glUseProgram(glIsProgram(program_) == GL_TRUE ? program_ : 0);
}

}  // namespace texelnet::gl
