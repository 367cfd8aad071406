#pragma once

#include <functional>
#include <glm/vec3.hpp>

#include "text/pages/font.h"

namespace texelnet::text {

/// Reflectance, from 0 to 1.
using Colour = glm::vec3;

inline float luma(Colour colour) {
  return 0.299F * colour.r + 0.587F * colour.g + 0.114F * colour.b;
}

struct Box {
  glm::vec2 corner, size;
};

/// A sheet that lies a little askew on the scanner. Callers draw as if it were straight.
class Canvas {
 public:
  Canvas(glm::ivec2 size, float skew, Colour paper);

  /// `paint` gives the colour at a position within the box.
  void fill(const Box& box, const std::function<Colour(glm::vec2)>& paint);

  void print(Font& font, char32_t letter, float size, glm::vec2 origin, Colour ink);

  const Matrix<Colour>& colours() const { return colours_; }

  /// How much of each pixel letters cover.
  const Matrix<float>& coverage() const { return coverage_; }

 private:
  glm::vec2 turned(glm::vec2 point, float sign) const;

  float skew_;
  glm::vec2 centre_, axis_;
  Matrix<Colour> colours_;
  Matrix<float> coverage_;
};

}  // namespace texelnet::text
