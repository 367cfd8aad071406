#pragma once

#include <functional>
#include <glm/vec3.hpp>

#include "pages/font.h"

namespace texelnet::pages {

/// Reflectance, from 0 to 1.
using Colour = glm::vec3;

inline float luma(Colour colour) {
  return 0.299F * colour.r + 0.587F * colour.g + 0.114F * colour.b;
}

struct Box {
  glm::vec2 corner, size;
};

/// What a part of a page is. They are bits.
struct Zone {
  static constexpr std::uint8_t paragraph = 1, picture = 2;
  static constexpr std::uint8_t reversed = 4;  ///< any text here is lighter than its ground
};

/// A sheet that lies a little askew on the scanner. Callers draw as if it were straight.
class Canvas {
 public:
  Canvas(glm::ivec2 size, float skew, Colour paper);

  /// `paint` gives the colour at a position within the box.
  void fill(const Box& box, const std::function<Colour(glm::vec2)>& paint);

  /// Gives the pixels of the box these `Zone`s, and takes those in `lost` away.
  void mark(const Box& box, std::uint8_t zones, std::uint8_t lost = 0);

  void print(Font& font, char32_t letter, float size, glm::vec2 origin, Colour ink, Cut cut = {});

  const Matrix<Colour>& colours() const { return colours_; }

  /// How much of each pixel letters cover.
  const Matrix<float>& coverage() const { return coverage_; }

  const GreyImage& zones() const { return zones_; }

 private:
  /// Calls `visit(x, y, position in the box, cover)` for each pixel that the box touches.
  template <class Visit>
  void scan(const Box& box, Visit visit) const;

  glm::vec2 turned(glm::vec2 point, float sign) const;

  float skew_;
  glm::vec2 centre_, axis_;
  Matrix<Colour> colours_;
  Matrix<float> coverage_;
  GreyImage zones_;
};

}  // namespace texelnet::pages
