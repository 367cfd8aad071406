#pragma once

#include <glm/common.hpp>
#include <optional>

#include "core/random.h"
#include "pages/generator.h"

namespace texelnet::pages {

/// A random hue with about this luma.
inline Colour tinted(Random& random, float wanted, float saturation) {
  const Colour hue{random.uniform(), random.uniform(), random.uniform()};
  return glm::clamp(wanted + saturation * (hue - luma(hue)), 0.0F, 1.0F);
}

struct Type {
  Font* font;
  float size;
  Colour ink;
  Cut cut;
  float leading = 0;  ///< in ems; 0 for the page's
  bool capitals = false;

  float advance(char32_t letter) const {
    return size * (cut.width * font->advance(letter) + 0.7F * cut.boldness);
  }

  float width(const std::u32string& word) const {
    float sum = 0;
    for (const char32_t letter : word) sum += advance(letter);
    return sum;
  }
};

/// The dots of printed greys.
struct Screen {
  float depth, frequency;

  float operator()(glm::vec2 at) const {
    if (depth == 0) return 0;
    return depth * (std::sin(frequency * (at.x + at.y)) * std::sin(frequency * (at.x - at.y)));
  }
};

/// Sets one page: columns of paragraphs, headings, photographs, coloured panels and rules.
class Compositor {
 public:
  Compositor(Corpus& corpus, glm::ivec2 size, const Style& style, Random& random);

  const Canvas& compose();
  float body_size() const { return body_.size; }
  const std::u32string& words() const { return printed_; }

 private:
  static bool is_dark(Colour ground) { return luma(ground) < 0.45F; }

  /// A chance that only magazines take.
  bool sometimes(float probability) { return style_.magazine && random_.chance(probability); }

  Colour draw_paper();
  Colour draw_ink(Colour ground);
  Screen draw_screen(float probability);

  /// Headlines are often heavy, narrow and close.
  Type display_type(float size, Colour ground);

  /// One that has the letters of this page's script.
  Font* pick_font();

  // Each of these draws at the top of `area`, and returns where it ended.

  float block(const Box& area);
  float heading(const Box& area, float scale);

  /// Across all columns.
  float opener(const Box& area);

  float banner(const Box& area);

  /// A panel of any tone and size, whose colour may drift.
  float band(const Box& area);

  /// Single words, each in a close dark box, as a section's name is.
  float tabs(const Box& area);

  /// Lines of a table of contents.
  float leaders(const Box& area);

  /// A chart, which is neither text nor a photograph.
  float bars(const Box& area);
  float columns(const Box& area, float thickness);

  float rule(const Box& area);
  float panel(const Box& area);

  /// A random crop, tone curve and print screen make many pictures of few.
  float photograph(const Box& area);
  float paragraph(const Box& area, const Type& type, Index lines);

  std::u32string next_word(const Type& type) const;

  /// Returns where the pen ended.
  float line(const Type& type, glm::vec2 pen, float width);

  Corpus& corpus_;
  Style style_;
  Random& random_;
  glm::vec2 size_;
  Colour paper_;
  Canvas canvas_;
  const std::vector<std::u32string>& words_;
  Index next_word_;
  float leading_;
  Type body_;
  std::optional<Colour> rubric_;  ///< a second, weaker ink for some runs of words
  bool in_rubric_ = false;
  std::u32string printed_;
};

}  // namespace texelnet::pages
