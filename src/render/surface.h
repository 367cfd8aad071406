#pragma once

#include <glm/vec2.hpp>
#include <memory>
#include <string>

#include "core/matrix.h"
#include "render/picture_format.h"

namespace texelnet::render {

enum class Align { left, centre, right, upwards };

/// A white sheet that Cairo draws on, in pixels from its top left corner.
class Surface {
 public:
  Surface(glm::ivec2 size, PictureFormat format);
  ~Surface();
  Surface(Surface&&) noexcept;

  void line(glm::vec2 from, glm::vec2 to, Rgb colour, float width);
  void fill(std::span<const glm::vec2> corners, Rgb colour);
  void box(glm::vec2 corner, glm::vec2 size, Rgb colour);

  /// Each pixel becomes a square of side `scale`.
  void picture(glm::vec2 corner, MatrixView<const Rgb> pixels, int scale);

  /// `at` is halfway up the line of text. `Align::upwards` turns it, and centres it. Text that is
  /// wider than `most_width` is cut short, with an ellipsis.
  void text(glm::vec2 at, const std::string& words, Align align, float most_width = no_limit);

  /// The bytes of the file. An SVG has its letters as outlines, and its words in its description.
  std::string finish();

  static constexpr float no_limit = 1e5;

 private:
  struct Cairo;
  std::unique_ptr<Cairo> cairo_;
};

/// The width that `Surface::text` gives these words.
float text_width(const std::string& words, float most_width = Surface::no_limit);

/// A bar of the colours of `viridis`, with the values that they stand for on its right.
void draw_colour_scale(Surface& surface, glm::vec2 corner, float height, float low, float high);

}  // namespace texelnet::render
