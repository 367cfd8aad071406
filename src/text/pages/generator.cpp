#include "text/pages/generator.h"

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <optional>

#include "core/error.h"
#include "text/pages/fields.h"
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
  Compositor(Corpus& corpus, glm::ivec2 size, const Style& style, Random& random)
      : corpus_(corpus),
        style_(style),
        random_(random),
        size_(size),
        paper_(draw_paper()),
        canvas_(size, (style.plain ? 0.002F : 0.015F) * random.normal(), paper_),
        words_(corpus.texts[random.below(std::ssize(corpus.texts))]),
        next_word_(random.below(std::ssize(words_))),
        leading_(random.uniform(1.1F, 1.45F)),
        body_{pick_font(), random.log_uniform(style.least_size, style.most_size),
              draw_ink(paper_)} {}

  const Canvas& compose() {
    const glm::vec2 margin = size_ * random_.uniform(0.03F, 0.08F);
    const float width = size_.x - 2 * margin.x;
    const auto columns = float(1 + random_.below(std::clamp<Index>(Index(width / body_.size / 15),
                                                                   1, style_.plain ? 1 : 3)));
    const float gutter = 1.5F * body_.size;
    const float pitch = (width + gutter) / columns;
    if (is_dark(paper_)) canvas_.mark({-size_, 3.0F * size_}, Zone::reversed);
    if (sometimes(0.03F)) return canvas_;
    if (sometimes(0.3F)) body_.cut = {random_.uniform(0, 0.04F), random_.uniform(0.8F, 1.05F)};
    if (sometimes(0.2F)) leading_ = random_.uniform(0.95F, 1.1F);
    if (sometimes(0.25F)) rubric_ = glm::mix(body_.ink, paper_, random_.uniform(0.25F, 0.62F));
    const Box whole{margin, {width, size_.y}};
    const float top =
        sometimes(0.55F) ? opener(whole) : heading(whole, random_.uniform(1.4F, 2.8F));
    const float bottom = sometimes(0.1F) ? random_.uniform(top, size_.y) : size_.y - margin.y;
    for (int column = 0; column < int(columns); ++column) {
      Box rest{{margin.x + float(column) * pitch, top}, {pitch - gutter, 0}};
      while ((rest.size.y = bottom - rest.corner.y) > 2 * body_.size) {
        rest.corner.y = block(rest) + random_.uniform(0.2F, 0.9F) * body_.size;
      }
    }
    return canvas_;
  }

  float body_size() const { return body_.size; }
  const std::u32string& words() const { return printed_; }

 private:
  static bool is_dark(Colour ground) { return luma(ground) < 0.45F; }

  /// A chance that only magazines take.
  bool sometimes(float probability) { return style_.magazine && random_.chance(probability); }

  Colour draw_paper() {
    if (sometimes(0.06F)) return tinted(random_, random_.uniform(0.03F, 0.4F), 0.4F);
    if (style_.plain || random_.chance(0.6F))
      return tinted(random_, random_.uniform(0.9F, 1), 0.04F);
    if (random_.chance(0.5F)) return Colour(1.06F, 1, 0.82F) * random_.uniform(0.68F, 0.93F);
    return tinted(random_, random_.uniform(0.62F, 0.92F), 0.3F);
  }

  Colour draw_ink(Colour ground) {
    if (style_.plain) return Colour(0.08F);
    if (is_dark(ground)) return tinted(random_, random_.uniform(luma(ground) + 0.3F, 1), 0.1F);
    if (sometimes(0.08F)) return tinted(random_, random_.uniform(0.5F, 0.7F) * luma(ground), 0.5F);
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
    if (sometimes(0.08F)) return banner(area);
    if (sometimes(0.12F)) return band(area);
    if (sometimes(0.12F)) return tabs(area);
    if (sometimes(0.04F)) return leaders(area);
    if (sometimes(0.035F)) return bars(area);
    const float choice = style_.plain ? 1 : random_.uniform();
    if (choice < 0.36F && area.size.y > 120 && !sometimes(0.15F)) return photograph(area);
    if (choice < 0.36F && style_.magazine) return paragraph(area, body_, 1 + random_.below(12));
    if (choice < 0.43F) return panel(area);
    if (choice < 0.52F) return heading(area, random_.uniform(1, 1.7F));
    if (choice < 0.55F) return rule(area);
    return paragraph(area, body_, 3 + random_.below(12));
  }

  float heading(const Box& area, float scale) {
    return paragraph(area, {pick_font(), scale * body_.size, draw_ink(paper_)}, 1);
  }

  /// Across all columns.
  float opener(const Box& area) {
    const float choice = random_.uniform();
    return choice < 0.25F   ? photograph(area)
           : choice < 0.62F ? banner(area)
           : choice < 0.8F  ? tabs(area)
                            : band(area);
  }

  /// Headlines are often heavy, narrow and close.
  Type display_type(float size, Colour ground) {
    Type type{pick_font(), size, draw_ink(ground)};
    if (random_.chance(0.6F)) type.cut = {random_.uniform(0, 0.12F), random_.uniform(0.6F, 1.05F)};
    type.capitals = random_.chance(0.5F);
    type.leading = type.capitals ? random_.uniform(0.85F, 1.1F) : random_.uniform(1, 1.25F);
    return type;
  }

  float banner(const Box& area) {
    const float size =
        std::min({random_.log_uniform(60, 480), area.size.x / 2.5F, area.size.y / 1.5F});
    const float end =
        paragraph(area, display_type(size, paper_), 1 + random_.below(3)) + 0.2F * size;
    if (size < 100 || random_.chance(0.6F)) return end;
    return paragraph({{area.corner.x, end}, area.size - glm::vec2(0, end - area.corner.y)},
                     display_type(0.4F * size, paper_), 1) +
           0.1F * size;
  }

  /// A panel of any tone and size, whose colour may drift.
  float band(const Box& area) {
    const Colour ground = tinted(random_, random_.uniform(0.03F, 0.8F), 0.6F);
    const float size =
        std::min(body_.size * random_.log_uniform(0.9F, random_.chance(0.5F) ? 1.4F : 5), 250.0F);
    const Type type = size > 1.4F * body_.size
                          ? display_type(size, ground)
                          : Type{pick_font(), size, draw_ink(ground), {}, leading_};
    const Index lines = 1 + random_.below(size > 60 ? 2 : 7);
    const glm::vec2 padding =
        size * glm::vec2{random_.log_uniform(0.1F, 2), random_.log_uniform(0.05F, 2)};
    const float height =
        size * (float(lines - 1) * type.leading + (type.capitals ? 0.85F : 1.05F)) + 2 * padding.y;
    const Box box{area.corner, {area.size.x, std::min(area.size.y, height)}};
    const float drift = random_.chance(0.3F) ? random_.uniform(-0.2F, 0.2F) / box.size.x : 0;
    const Screen screen = draw_screen(0.3F);
    canvas_.fill(box,
                 [&](glm::vec2 at) { return ground * (1 + drift * at.x) + 0.5F * screen(at); });
    canvas_.mark(box, is_dark(ground) ? Zone::reversed : 0, Zone::reversed);
    if (height <= area.size.y) {
      paragraph(
          {box.corner + padding - glm::vec2(0, 0.2F * size), {box.size.x - 2 * padding.x, size_.y}},
          type, lines);
    }
    return box.corner.y + box.size.y;
  }

  /// Single words, each in a close dark box, as a section's name is.
  float tabs(const Box& area) {
    const Colour ground = tinted(random_, random_.uniform(0.02F, 0.42F), 0.6F);
    Type type = display_type(std::min(body_.size * random_.log_uniform(1, 5), 220.0F), ground);
    if (random_.chance(0.7F)) type.ink = is_dark(paper_) ? Colour(0.95F) : paper_;
    const glm::vec2 padding =
        type.size * glm::vec2{random_.log_uniform(0.08F, 0.6F), random_.log_uniform(0.05F, 0.4F)};
    Box box{area.corner, {0, type.size * (type.capitals ? 0.75F : 1) + 2 * padding.y}};
    if (box.size.y > area.size.y) return area.corner.y;
    for (;; box.corner.x += box.size.x + type.size * random_.uniform(1.5F, 6)) {
      box.size.x = type.width(next_word(type)) + 2 * padding.x;
      if (box.corner.x + box.size.x > area.corner.x + area.size.x) break;
      canvas_.fill(box, [&](glm::vec2) { return ground; });
      canvas_.mark(box, Zone::reversed);
      line(type, box.corner + padding + glm::vec2(0, 0.74F * type.size),
           box.size.x - 2 * padding.x + 1);
    }
    return box.corner.y + box.size.y + random_.uniform(0.2F, 1.5F) * type.size;
  }

  /// Lines of a table of contents.
  float leaders(const Box& area) {
    const float pitch = leading_ * body_.size;
    const Index lines = std::min(Index(area.size.y / pitch), 1 + random_.below(6));
    const float step = body_.size * random_.uniform(0.3F, 1.3F);
    for (Index i = 0; i < lines; ++i) {
      const glm::vec2 start = area.corner + glm::vec2(0, float(i) * pitch + body_.size);
      glm::vec2 pen(line(body_, start, 0.3F * area.size.x), start.y);
      for (; pen.x + step + body_.size < start.x + area.size.x; pen.x += step) {
        canvas_.print(*body_.font, '.', body_.size, pen, body_.ink);
      }
      canvas_.print(*body_.font, '0' + random_.below(10), body_.size, pen, body_.ink);
    }
    return area.corner.y + float(lines) * pitch;
  }

  /// A chart, which is neither text nor a photograph.
  float bars(const Box& area) {
    const float thickness = body_.size * random_.uniform(1, 2.5F);
    if (random_.chance(0.5F)) return columns(area, thickness);
    const Index count = std::min(Index(area.size.y / thickness / 1.4F), 1 + random_.below(5));
    for (Index i = 0; i < count; ++i) {
      const Colour colour = tinted(random_, random_.uniform(0.05F, 0.8F), 0.7F);
      canvas_.fill({area.corner + glm::vec2(0, 1.4F * float(i) * thickness),
                    {area.size.x * random_.uniform(0.3F, 1), thickness}},
                   [&](glm::vec2) { return colour; });
    }
    return area.corner.y + 1.4F * float(count) * thickness;
  }

  float columns(const Box& area, float thickness) {
    const float height = std::min(area.size.y, thickness * random_.uniform(4, 10));
    const Colour colour = tinted(random_, random_.uniform(0.05F, 0.6F), 0.7F);
    for (Index i = 0; i < std::min<Index>(Index(area.size.x / thickness / 1.5F), 5); ++i) {
      const float own = height * random_.uniform(0.25F, 1);
      canvas_.fill(
          {area.corner + glm::vec2(1.5F * float(i) * thickness, height - own), {thickness, own}},
          [&](glm::vec2) { return colour; });
    }
    return area.corner.y + height;
  }

  Screen draw_screen(float probability) {
    const float depth =
        random_.chance(probability) ? random_.uniform(0, style_.magazine ? 0.18F : 0.1F) : 0;
    return {depth, random_.uniform(style_.magazine ? 0.5F : 1, 2.5F)};
  }

  float rule(const Box& area) {
    const float thickness = random_.uniform(1, 5);
    canvas_.fill({area.corner, {area.size.x, thickness}}, [&](glm::vec2) { return body_.ink; });
    return area.corner.y + thickness;
  }

  float panel(const Box& area) {
    if (style_.magazine) return band(area);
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
    if (reversed) canvas_.mark(box, Zone::reversed);
    paragraph({box.corner + padding, box.size - 2 * padding}, type, lines);
    return box.corner.y + box.size.y;
  }

  /// A random crop, tone curve and print screen make many pictures of few.
  float photograph(const Box& area) {
    const ColourImage& photo = corpus_.photographs[random_.below(std::ssize(corpus_.photographs))];
    const glm::vec2 extent(photo.columns(), photo.rows());
    const glm::vec2 size(area.size.x,
                         std::min({area.size.y, area.size.x * random_.uniform(0.5F, 1.1F),
                                   size_.y / (style_.magazine ? 1.4F : 3)}));
    const bool mirror = corpus_.mirror_photographs;
    const float scale = std::min(extent.x / size.x, extent.y / size.y) *
                        random_.log_uniform(style_.magazine ? 0.35F : 0.7F, mirror ? 3 : 1);
    const glm::vec2 start = (mirror ? 2.0F * extent : extent - scale * size) *
                            glm::vec2{random_.uniform(), random_.uniform()};
    const float gamma =
        style_.magazine ? random_.log_uniform(0.4F, 2.4F) : random_.log_uniform(0.6F, 1.5F);
    const float contrast = random_.log_uniform(0.9F, 1.8F);
    const Screen screen = draw_screen(0.4F);
    const Colour white = is_dark(paper_) ? Colour(0.95F) : paper_;
    // A painting fades into the paper, along a ragged edge.
    const float vignette =
        sometimes(0.15F) ? random_.uniform(0.03F, 0.15F) * std::min(size.x, size.y) : 0;
    canvas_.mark({area.corner, size}, Zone::picture, Zone::reversed);
    canvas_.fill({area.corner, size}, [&](glm::vec2 at) {
      Colour colour(0);
      for (const glm::vec2 offset : {glm::vec2(-1, -1), {1, -1}, {-1, 1}, {1, 1}}) {
        const glm::vec2 position = glm::mod(start + scale * (at + 0.25F * offset), 2.0F * extent);
        colour += bilinear(photo, extent - glm::abs(position - extent)) / 4.0F;
      }
      colour = (glm::pow(colour, Colour(gamma)) - 0.5F) * contrast + 0.5F + screen(at);
      colour = white * glm::clamp(colour, 0.03F, 1.0F);
      if (vignette == 0) return colour;
      const glm::vec2 inward = glm::min(at, size - at) / vignette;
      const float depth = std::min(inward.x, inward.y) - patches(next_word_, at + 9.0F, vignette);
      return glm::mix(paper_, colour, glm::smoothstep(0.0F, 0.15F, depth));
    });
    const float skip = size.y + 0.4F * body_.size;
    return paragraph({area.corner + glm::vec2(0, skip), area.size - glm::vec2(0, skip)},
                     {pick_font(), std::max(0.8F * body_.size, 12.0F), body_.ink},
                     random_.below(3));
  }

  float paragraph(const Box& area, const Type& type, Index lines) {
    const float pitch = (type.leading > 0 ? type.leading : leading_) * type.size;
    lines = std::clamp<Index>(Index(area.size.y / pitch), 0, lines);
    float right = area.corner.x;
    for (Index i = 0; i < lines; ++i) {
      const float share = i + 1 == lines ? random_.uniform(0.5F, 1) : 1;
      right = std::max(right, line(type, area.corner + glm::vec2(0, float(i) * pitch + type.size),
                                   share * area.size.x));
    }
    if (lines > 0) {
      canvas_.mark({area.corner + glm::vec2(0, 0.2F * type.size),
                    {right - area.corner.x - 0.3F * type.size,
                     float(lines - 1) * pitch + 1.05F * type.size}},
                   Zone::paragraph);
    }
    return area.corner.y + float(lines) * pitch;
  }

  std::u32string next_word(const Type& type) const {
    std::u32string word = words_[next_word_ % std::ssize(words_)];
    for (char32_t& letter : word)
      letter -= type.capitals && letter >= 'a' && letter <= 'z' ? 32 : 0;
    return word;
  }

  /// Returns where the pen ended.
  float line(const Type& type, glm::vec2 pen, float width) {
    printed_ += '\n';
    const float end = pen.x + width;
    for (bool first = true;; first = false) {
      const std::u32string word = next_word(type);
      if (rubric_ && random_.chance(in_rubric_ ? 0.25F : 0.1F)) in_rubric_ = !in_rubric_;
      const Colour ink = rubric_ && in_rubric_ && &type == &body_ ? *rubric_ : type.ink;
      if (pen.x + type.width(word) > end && !first) return pen.x;
      ++next_word_;
      for (const char32_t letter : word) {
        const float advance = type.advance(letter);
        if (pen.x + advance > end) return pen.x;
        if (!type.font->has(letter)) continue;
        canvas_.print(*type.font, letter, type.size, pen, ink, type.cut);
        pen.x += advance;
        printed_ += letter;
      }
      printed_ += ' ';
      pen.x += 0.3F * type.size;
    }
  }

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

}  // namespace

GeneratedPage generate_page(Corpus& corpus, glm::ivec2 size, std::uint64_t seed,
                            const Style& style) {
  if (corpus.texts.empty() || corpus.photographs.empty()) {
    throw Error("pages need at least one text and one photograph");
  }
  Random random(seed);
  Compositor compositor(corpus, size, style, random);
  const Canvas& canvas = compositor.compose();
  Flaws flaws = style.plain ? Flaws{.blur = 0.5F, .noise = 0.005F} : Flaws::draw(random);
  if (style.magazine) {
    flaws.bilevel = false;  // It would lose the text of panels.
    flaws.blur *= std::max(compositor.body_size() / 40, 1.0F);
  }
  GeneratedPage page{scan(canvas, flaws, random),
                     {size.y, size.x},
                     int(random.uniform(60, 96)),
                     canvas.zones(),
                     compositor.words()};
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
