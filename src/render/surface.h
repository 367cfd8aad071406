#pragma once

#include <glm/vec2.hpp>
#include <memory>
#include <string>

#include "core/matrix.h"
#include "render/picture_format.h"

namespace texelnet::render {

enum class Align { left, centre, right, upwards };

/// A white sheet to draw on, in pixels from its top left corner.
class Surface {
 public:
  /// About the width of a letter.
  static constexpr float letter_width = 7.5F;

  virtual ~Surface() = default;

  virtual void line(glm::vec2 from, glm::vec2 to, Rgb colour, float width) = 0;

  /// The corners must be those of a convex shape.
  virtual void fill(std::span<const glm::vec2> corners, Rgb colour) = 0;

  /// Each pixel becomes a square of side `scale`.
  virtual void picture(glm::vec2 corner, GreyView pixels, int scale) = 0;

  /// `at` is halfway up the line of text. `Align::upwards` turns it, and centres it.
  virtual void text(glm::vec2 at, const std::string& words, Align align) = 0;

  /// The bytes of the file.
  virtual std::string finish() = 0;
};

/// Cut to about this many letters, with a full stop to show it.
std::string shortened(const std::string& words, std::size_t letters);

std::unique_ptr<Surface> make_surface(glm::ivec2 size, PictureFormat format);

}  // namespace texelnet::render
