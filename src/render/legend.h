#pragma once

#include <fmt/core.h>

#include "render/colours.h"
#include "render/surface.h"

namespace texelnet::render {

/// Measures that the pictures of maps share, in pixels.
constexpr float margin = 16, title_height = 28, legend_line = 20, swatch = 14, longest_name = 220;

/// Coloured squares with names, as many as fit beside the map.
class Legend {
 public:
  Legend(std::span<const std::string> names, float height) {
    const auto room = std::size_t(std::max(height / legend_line, 24.0F));
    for (std::size_t i = 0; i < std::min(names.size(), room); ++i) lines_.push_back(names[i]);
    swatches_ = lines_.size();
    if (names.size() > room) lines_.push_back(fmt::format("and {} more", names.size() - room));
  }

  glm::vec2 size() const {
    float widest = 0;
    for (const std::string& line : lines_)
      widest = std::max(widest, text_width(line, longest_name));
    return {margin + swatch + 5 + widest, legend_line * float(lines_.size())};
  }

  void draw(Surface& surface, glm::vec2 corner) const {
    corner.x += margin;
    for (std::size_t i = 0; i < lines_.size(); ++i, corner.y += legend_line) {
      if (i < swatches_) surface.box(corner, glm::vec2(swatch), category_colour(Index(i)));
      surface.text(corner + glm::vec2(swatch + 5, swatch / 2), lines_[i], Align::left,
                   longest_name);
    }
  }

 private:
  std::vector<std::string> lines_;
  std::size_t swatches_;
};

}  // namespace texelnet::render
