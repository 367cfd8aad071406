#include "text/pages/generator.h"

#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include "core/error.h"
#include "text/pages/scanner.h"

namespace texelnet::text {
namespace {

/// A random hue with about this luma.
Colour tinted(Random& random, float wanted, float saturation) {
  const Colour hue{random.uniform(), random.uniform(), random.uniform()};
  return glm::clamp(wanted + saturation * (hue - luma(hue)), 0.0F, 1.0F);
}

Colour bilinear(const ColourImage& image, glm::vec2 position) {
  const glm::ivec2 cell = glm::floor(position);
  const glm::vec2 blend = glm::fract(position);
  const auto at = [&](int x, int y) {
    const Rgb& pixel = image.view().clamped(cell.y + y, cell.x + x);
    return Colour(pixel[0], pixel[1], pixel[2]) / 255.0F;
  };
  return glm::mix(glm::mix(at(0, 0), at(1, 0), blend.x), glm::mix(at(0, 1), at(1, 1), blend.x),
                  blend.y);
}

struct Type {
  Font* font;
  float size;
  Colour ink;
};

/// Sets one page: columns of paragraphs, headings, photographs, coloured panels and rules.
class Compositor {
 public:
  Compositor(Corpus& corpus, glm::ivec2 size, Random& random)
      : corpus_(corpus),
        random_(random),
        size_(size),
        paper_(draw_paper(random)),
        canvas_(size, 0.015F * random.normal(), paper_),
        words_(corpus.texts[random.below(std::ssize(corpus.texts))]),
        next_word_(random.below(std::ssize(words_))),
        leading_(random.uniform(1.1F, 1.45F)),
        body_{pick_font(), random.log_uniform(13, 40), draw_ink(paper_)} {}

  const Canvas& compose() {
    const glm::vec2 margin = size_ * random_.uniform(0.03F, 0.08F);
    const float width = size_.x - 2 * margin.x;
    const auto columns =
        float(1 + random_.below(std::clamp<Index>(Index(width / body_.size / 15), 1, 3)));
    const float gutter = 1.5F * body_.size;
    const float pitch = (width + gutter) / columns;
    const float top = heading({margin, {width, size_.y}}, random_.uniform(1.4F, 2.8F));
    for (int column = 0; column < int(columns); ++column) {
      Box rest{{margin.x + float(column) * pitch, top}, {pitch - gutter, 0}};
      while ((rest.size.y = size_.y - margin.y - rest.corner.y) > 2 * body_.size) {
        rest.corner.y = block(rest) + random_.uniform(0.2F, 0.9F) * body_.size;
      }
    }
    return canvas_;
  }

 private:
  static Colour draw_paper(Random& random) {
    if (random.chance(0.6F)) return tinted(random, random.uniform(0.9F, 1), 0.04F);
    if (random.chance(0.5F)) return Colour(1.06F, 1, 0.82F) * random.uniform(0.68F, 0.93F);
    return tinted(random, random.uniform(0.62F, 0.92F), 0.3F);
  }

  Colour draw_ink(Colour ground) {
    if (random_.chance(0.75F))
      return tinted(random_, random_.uniform(0, 0.2F) * luma(ground), 0.05F);
    return tinted(random_, random_.uniform(0.2F, 0.5F) * luma(ground), random_.uniform(0, 0.7F));
  }

  /// One that has the letters of this page's script.
  Font* pick_font() {
    const auto rank = [&](Index i) { return std::ranges::max(words_[i % std::ssize(words_)]); };
    std::vector<char32_t> letters(41);
    for (Index i = 0; i < std::ssize(letters); ++i) letters[i] = rank(i * std::ssize(words_) / 41);
    std::ranges::sort(letters);
    std::vector<Font*> able;
    for (Font& font : corpus_.fonts) {
      if (font.has(letters[24])) able.push_back(&font);
    }
    if (able.empty()) throw Error("no font has the letters of one of the texts");
    return able[random_.below(std::ssize(able))];
  }

  // Each of these draws at the top of `area`, and returns where it ended.

  float block(const Box& area) {
    const float choice = random_.uniform();
    if (choice < 0.36F && area.size.y > 120) return photograph(area);
    if (choice < 0.43F) return panel(area);
    if (choice < 0.52F) return heading(area, random_.uniform(1, 1.7F));
    if (choice < 0.55F) return rule(area);
    return paragraph(area, body_, 3 + random_.below(12));
  }

  float heading(const Box& area, float scale) {
    return paragraph(area, {pick_font(), scale * body_.size, draw_ink(paper_)}, 1);
  }

  float rule(const Box& area) {
    const float thickness = random_.uniform(1, 5);
    canvas_.fill({area.corner, {area.size.x, thickness}}, [&](glm::vec2) { return body_.ink; });
    return area.corner.y + thickness;
  }

  float panel(const Box& area) {
    const bool reversed = random_.chance(0.3F);
    const Colour ground = tinted(
        random_, reversed ? random_.uniform(0.08F, 0.4F) : random_.uniform(0.55F, 0.9F), 0.5F);
    const Type type{pick_font(), body_.size * random_.uniform(0.9F, 1.3F),
                    reversed ? paper_ : draw_ink(ground)};
    const Index lines = 2 + random_.below(6);
    const float padding = 0.7F * type.size;
    const Box box{area.corner,
                  {area.size.x,
                   std::min(area.size.y, float(lines) * leading_ * type.size + 2 * padding + 1)}};
    canvas_.fill(box, [&](glm::vec2) { return ground; });
    paragraph({box.corner + padding, box.size - 2 * padding}, type, lines);
    return box.corner.y + box.size.y;
  }

  /// A random crop, tone curve and print screen make many pictures of few.
  float photograph(const Box& area) {
    const ColourImage& photo = corpus_.photographs[random_.below(std::ssize(corpus_.photographs))];
    const glm::vec2 extent(photo.columns(), photo.rows());
    const glm::vec2 size(
        area.size.x,
        std::min({area.size.y, area.size.x * random_.uniform(0.5F, 1.1F), size_.y / 3}));
    const bool mirror = corpus_.mirror_photographs;
    const float scale =
        std::min(extent.x / size.x, extent.y / size.y) * random_.log_uniform(0.7F, mirror ? 3 : 1);
    const glm::vec2 start = (mirror ? 2.0F * extent : extent - scale * size) *
                            glm::vec2{random_.uniform(), random_.uniform()};
    const float gamma = random_.log_uniform(0.6F, 1.5F);
    const float contrast = random_.log_uniform(0.9F, 1.8F);
    const float screen = random_.chance(0.4F) ? random_.uniform(0, 0.1F) : 0;
    const float frequency = random_.uniform(1, 2.5F);
    canvas_.fill({area.corner, size}, [&](glm::vec2 at) {
      Colour colour(0);
      for (const glm::vec2 offset : {glm::vec2(-1, -1), {1, -1}, {-1, 1}, {1, 1}}) {
        const glm::vec2 position = glm::mod(start + scale * (at + 0.25F * offset), 2.0F * extent);
        colour += bilinear(photo, extent - glm::abs(position - extent)) / 4.0F;
      }
      const float dots = std::sin(frequency * (at.x + at.y)) * std::sin(frequency * (at.x - at.y));
      colour = (glm::pow(colour, Colour(gamma)) - 0.5F) * contrast + 0.5F + screen * dots;
      return paper_ * glm::clamp(colour, 0.03F, 1.0F);
    });
    const float skip = size.y + 0.4F * body_.size;
    return paragraph({area.corner + glm::vec2(0, skip), area.size - glm::vec2(0, skip)},
                     {pick_font(), std::max(0.8F * body_.size, 12.0F), body_.ink},
                     random_.below(3));
  }

  float paragraph(const Box& area, const Type& type, Index lines) {
    const float pitch = leading_ * type.size;
    lines = std::clamp<Index>(Index(area.size.y / pitch), 0, lines);
    for (Index i = 0; i < lines; ++i) {
      const float share = i + 1 == lines ? random_.uniform(0.5F, 1) : 1;
      line(type, area.corner + glm::vec2(0, float(i) * pitch + type.size), share * area.size.x);
    }
    return area.corner.y + float(lines) * pitch;
  }

  void line(const Type& type, glm::vec2 pen, float width) {
    const float end = pen.x + width;
    for (bool first = true;; first = false) {
      const std::u32string& word = words_[next_word_ % std::ssize(words_)];
      float length = 0;
      for (const char32_t letter : word) length += type.size * type.font->advance(letter);
      if (pen.x + length > end && !first) return;
      ++next_word_;
      for (const char32_t letter : word) {
        const float advance = type.size * type.font->advance(letter);
        if (pen.x + advance > end) return;
        if (!type.font->has(letter)) continue;
        canvas_.print(*type.font, letter, type.size, pen, type.ink);
        pen.x += advance;
      }
      pen.x += 0.3F * type.size;
    }
  }

  Corpus& corpus_;
  Random& random_;
  glm::vec2 size_;
  Colour paper_;
  Canvas canvas_;
  const std::vector<std::u32string>& words_;
  Index next_word_;
  float leading_;
  Type body_;
};

}  // namespace

GeneratedPage generate_page(Corpus& corpus, glm::ivec2 size, std::uint64_t seed) {
  if (corpus.texts.empty() || corpus.photographs.empty()) {
    throw Error("pages need at least one text and one photograph");
  }
  Random random(seed);
  Compositor compositor(corpus, size, random);
  const Canvas& canvas = compositor.compose();
  const Flaws flaws = Flaws::draw(random);
  GeneratedPage page{scan(canvas, flaws, random), {size.y, size.x}, int(random.uniform(60, 96))};
  // Less than half, or the hairlines of small type would have gaps.
  std::ranges::transform(canvas.coverage().values(), page.strokes.values().begin(),
                         [](float cover) { return cover > 0.35F ? 0 : 255; });
  return page;
}

GreyImage grow(GreyView mask, int radius) {
  GreyImage grown(mask.rows(), mask.columns(), 255);
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.columns(); ++x) {
      if (mask(y, x) != 0) continue;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          if (dx * dx + dy * dy <= radius * (radius + 1)) grown.view().clamped(y + dy, x + dx) = 0;
        }
      }
    }
  }
  return grown;
}

}  // namespace texelnet::text
