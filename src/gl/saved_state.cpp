#include "gl/saved_state.h"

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

SavedComputeState::SavedComputeState()
    : program_(current(GL_CURRENT_PROGRAM)), active_unit_(current(GL_ACTIVE_TEXTURE)) {
  glActiveTexture(GL_TEXTURE0);
  texture_ = current(GL_TEXTURE_BINDING_2D);
  sampler_ = current(GL_SAMPLER_BINDING);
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
  glBindSampler(0, sampler_);
  glBindTexture(GL_TEXTURE_2D, texture_);
  glActiveTexture(active_unit_);
  glUseProgram(program_);
}

}  // namespace texelnet::gl
