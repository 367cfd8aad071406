#include "gl/program.h"

#include <array>
#include <glm/mat4x4.hpp>
#include <string>

#include "core/error.h"

namespace texelnet::gl {
namespace {

void delete_program(GLuint id) { glDeleteProgram(id); }

template <class GetLog>
std::string first_line_of_log(GetLog get_log, GLuint object) {
  std::string log(512, '\0');
  get_log(object, GLsizei(log.size()), nullptr, log.data());
  return log.substr(0, std::min(log.find('\n'), log.find('\0')));
}

}  // namespace

Program::Program(GLuint id) : Object(id, delete_program) {}

Program::Program(Sources vertex, Sources fragment) : Program(glCreateProgram()) {
  attach(GL_VERTEX_SHADER, vertex);
  attach(GL_FRAGMENT_SHADER, fragment);
  glLinkProgram(id());
  wait();
}

Program::Program(Sources compute) : Program(start(compute)) { wait(); }

Program Program::start(Sources compute) {
  Program program(glCreateProgram());
  program.attach(GL_COMPUTE_SHADER, compute);
  glLinkProgram(program.id());
  return program;
}

void Program::attach(GLenum stage, Sources sources) const {
  std::string text = "#version 450 core\n";
  for (const std::string_view source : sources) text += source;
  const char* pointer = text.c_str();

  const GLuint shader = glCreateShader(stage);
  glAttachShader(id(), shader);
  glDeleteShader(shader);  // The program keeps it alive.
  glShaderSource(shader, 1, &pointer, nullptr);
  glCompileShader(shader);
}

void Program::wait() const {
  GLint succeeded = GL_FALSE;
  glGetProgramiv(id(), GL_LINK_STATUS, &succeeded);
  if (succeeded == GL_TRUE) return;
  std::array<GLuint, 2> shaders{};
  GLsizei count = 0;
  glGetAttachedShaders(id(), shaders.size(), &count, shaders.data());
  for (const GLuint shader : std::span(shaders).first(count)) {
    glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
    if (succeeded == GL_FALSE)
      throw Error("OpenGL refused a shader: " + first_line_of_log(glGetShaderInfoLog, shader));
  }
  throw Error("OpenGL refused a program: " + first_line_of_log(glGetProgramInfoLog, id()));
}

const Program& Program::set(const char* name, int value) const {
  glProgramUniform1i(id(), glGetUniformLocation(id(), name), value);
  return *this;
}

const Program& Program::set(const char* name, float value) const {
  glProgramUniform1f(id(), glGetUniformLocation(id(), name), value);
  return *this;
}

const Program& Program::set(const char* name, glm::ivec2 value) const {
  glProgramUniform2i(id(), glGetUniformLocation(id(), name), value.x, value.y);
  return *this;
}

const Program& Program::set(const char* name, std::span<const glm::ivec2> values) const {
  glProgramUniform2iv(id(), glGetUniformLocation(id(), name), GLsizei(values.size()), &values[0].x);
  return *this;
}

const Program& Program::set(const char* name, glm::vec2 value) const {
  glProgramUniform2f(id(), glGetUniformLocation(id(), name), value.x, value.y);
  return *this;
}

const Program& Program::set(const char* name, const glm::ivec3& value) const {
  glProgramUniform3iv(id(), glGetUniformLocation(id(), name), 1, &value.x);
  return *this;
}

const Program& Program::set(const char* name, const glm::vec4& value) const {
  glProgramUniform4fv(id(), glGetUniformLocation(id(), name), 1, &value.x);
  return *this;
}

const Program& Program::set(const char* name, const glm::mat4& value) const {
  glProgramUniformMatrix4fv(id(), glGetUniformLocation(id(), name), 1, GL_FALSE, &value[0].x);
  return *this;
}

const Program& Program::sample(const char* name, int unit, GLuint texture) const {
  glBindTextureUnit(unit, texture);
  return set(name, unit);
}

void Program::dispatch(glm::ivec2 groups) const {
  glUseProgram(id());
  glDispatchCompute(groups.x, groups.y, 1);
}

}  // namespace texelnet::gl
