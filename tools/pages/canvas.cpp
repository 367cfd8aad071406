#include "pages/canvas.h"

#include <glm/common.hpp>

namespace texelnet::pages {

Canvas::Canvas(glm::ivec2 size, float skew, Colour paper)
    : skew_(skew),
      centre_(glm::vec2(size) / 2.0F),
      axis_(std::cos(skew), std::sin(skew)),
      colours_(size.y, size.x, paper),
      coverage_(size.y, size.x),
      zones_(size.y, size.x) {}

glm::vec2 Canvas::turned(glm::vec2 point, float sign) const {
  const glm::vec2 arm = point - centre_;
  return centre_ + axis_.x * arm + sign * axis_.y * glm::vec2(-arm.y, arm.x);
}

template <class Visit>
void Canvas::scan(const Box& box, Visit visit) const {
  const glm::vec2 middle = turned(box.corner + box.size / 2.0F, 1);
  const glm::vec2 half = (box.size + std::abs(axis_.y) * glm::vec2(box.size.y, box.size.x)) / 2.0F;
  const glm::ivec2 first = glm::max(middle - half - 1.0F, 0.0F);
  const glm::ivec2 end = glm::min(middle + half + 2.0F, 2.0F * centre_);
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      const glm::vec2 inside = turned(glm::vec2(x, y) + 0.5F, -1) - box.corner;
      const glm::vec2 cover = glm::clamp(glm::min(inside, box.size - inside) + 0.5F, 0.0F, 1.0F);
      if (cover.x * cover.y != 0) visit(x, y, inside, cover.x * cover.y);
    }
  }
}

void Canvas::fill(const Box& box, const std::function<Colour(glm::vec2)>& paint) {
  scan(box, [&](int x, int y, glm::vec2 inside, float cover) {
    colours_(y, x) = glm::mix(colours_(y, x), paint(inside), cover);
  });
}

void Canvas::mark(const Box& box, std::uint8_t zones, std::uint8_t lost) {
  scan(box, [&](int x, int y, glm::vec2 /*inside*/, float /*cover*/) {
    zones_(y, x) = (zones_(y, x) & ~lost) | zones;
  });
}

void Canvas::print(Font& font, char32_t letter, float size, glm::vec2 origin, Colour ink, Cut cut) {
  const Font::Glyph glyph = font.draw(letter, size, turned(origin, 1), skew_, cut);
  for (Index row = 0; row < glyph.coverage.rows(); ++row) {
    for (Index column = 0; column < glyph.coverage.columns(); ++column) {
      const Index x = glyph.corner.x + column;
      const Index y = glyph.corner.y + row;
      if (x < 0 || y < 0 || x >= colours_.columns() || y >= colours_.rows()) continue;
      const float cover = float(glyph.coverage(row, column)) / 255;
      colours_(y, x) = glm::mix(colours_(y, x), ink, cover);
      coverage_(y, x) = std::max(coverage_(y, x), cover);
    }
  }
}

}  // namespace texelnet::pages
