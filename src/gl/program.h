#pragma once

#include <glm/fwd.hpp>
#include <initializer_list>
#include <string_view>

#include "gl/objects.h"

namespace texelnet::gl {

/// The pieces of one shader, in order. They follow a `#version 450 core` line.
using Sources = std::initializer_list<std::string_view>;

/// A linked program. Setters take a uniform's name, and chain.
class Program : public Object {
 public:
  Program() = default;
  Program(Sources vertex, Sources fragment);
  explicit Program(Sources compute);

  /// Returns before a compute shader is compiled, so that a driver can work on several at once.
  static Program start(Sources compute);
  /// Throws if the driver has refused the program.
  void wait() const;

  const Program& set(const char* name, int value) const;
  const Program& set(const char* name, bool value) const { return set(name, int(value)); }
  const Program& set(const char* name, float value) const;
  const Program& set(const char* name, glm::ivec2 value) const;
  const Program& set(const char* name, std::span<const glm::ivec2> values) const;
  const Program& set(const char* name, glm::vec2 value) const;
  const Program& set(const char* name, const glm::ivec3& value) const;
  const Program& set(const char* name, const glm::vec4& value) const;
  const Program& set(const char* name, const glm::mat4& value) const;

  /// Binds `texture` to `unit`, and points the sampler at it.
  const Program& sample(const char* name, int unit, GLuint texture) const;

  void dispatch(glm::ivec2 groups) const;

 private:
  explicit Program(GLuint id);
  void attach(GLenum stage, Sources sources) const;
};

}  // namespace texelnet::gl
