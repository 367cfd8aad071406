#include "pages/compositor.h"

#include <glm/exponential.hpp>

#include "core/error.h"
#include "pages/fields.h"

namespace texelnet::pages {
namespace {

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

}  // namespace

Compositor::Compositor(Corpus& corpus, glm::ivec2 size, const Style& style, Random& random)
    : corpus_(corpus),
      style_(style),
      random_(random),
      size_(size),
      paper_(draw_paper()),
      canvas_(size, (style.plain ? 0.002F : 0.015F) * random.normal(), paper_),
      words_(corpus.texts[random.below(std::ssize(corpus.texts))]),
      next_word_(random.below(std::ssize(words_))),
      leading_(random.uniform(1.1F, 1.45F)),
      body_{pick_font(), random.log_uniform(style.least_size, style.most_size), draw_ink(paper_)} {}

const Canvas& Compositor::compose() {
  const glm::vec2 margin = size_ * random_.uniform(0.03F, 0.08F);
  const float width = size_.x - 2 * margin.x;
  const auto columns = float(1 + random_.below(std::clamp<Index>(Index(width / body_.size / 15), 1,
                                                                 style_.plain ? 1 : 3)));
  const float gutter = 1.5F * body_.size;
  const float pitch = (width + gutter) / columns;
  if (is_dark(paper_)) canvas_.mark({-size_, 3.0F * size_}, Zone::reversed);
  if (sometimes(0.03F)) return canvas_;
  if (sometimes(0.3F)) body_.cut = {random_.uniform(0, 0.04F), random_.uniform(0.8F, 1.05F)};
  if (sometimes(0.2F)) leading_ = random_.uniform(0.95F, 1.1F);
  if (sometimes(0.25F)) rubric_ = glm::mix(body_.ink, paper_, random_.uniform(0.25F, 0.62F));
  const Box whole{margin, {width, size_.y}};
  const float top = sometimes(0.55F) ? opener(whole) : heading(whole, random_.uniform(1.4F, 2.8F));
  const float bottom = sometimes(0.1F) ? random_.uniform(top, size_.y) : size_.y - margin.y;
  for (int column = 0; column < int(columns); ++column) {
    Box rest{{margin.x + float(column) * pitch, top}, {pitch - gutter, 0}};
    while ((rest.size.y = bottom - rest.corner.y) > 2 * body_.size) {
      rest.corner.y = block(rest) + random_.uniform(0.2F, 0.9F) * body_.size;
    }
  }
  return canvas_;
}

Colour Compositor::draw_paper() {
  if (sometimes(0.06F)) return tinted(random_, random_.uniform(0.03F, 0.4F), 0.4F);
  if (style_.plain || random_.chance(0.6F)) return tinted(random_, random_.uniform(0.9F, 1), 0.04F);
  if (random_.chance(0.5F)) return Colour(1.06F, 1, 0.82F) * random_.uniform(0.68F, 0.93F);
  return tinted(random_, random_.uniform(0.62F, 0.92F), 0.3F);
}

Colour Compositor::draw_ink(Colour ground) {
  if (style_.plain) return Colour(0.08F);
  if (is_dark(ground)) return tinted(random_, random_.uniform(luma(ground) + 0.3F, 1), 0.1F);
  if (sometimes(0.08F)) return tinted(random_, random_.uniform(0.5F, 0.7F) * luma(ground), 0.5F);
  if (random_.chance(0.75F)) return tinted(random_, random_.uniform(0, 0.2F) * luma(ground), 0.05F);
  return tinted(random_, random_.uniform(0.2F, 0.5F) * luma(ground), random_.uniform(0, 0.7F));
}

Font* Compositor::pick_font() {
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

float Compositor::block(const Box& area) {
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

float Compositor::heading(const Box& area, float scale) {
  return paragraph(area, {pick_font(), scale * body_.size, draw_ink(paper_)}, 1);
}

Screen Compositor::draw_screen(float probability) {
  const float depth =
      random_.chance(probability) ? random_.uniform(0, style_.magazine ? 0.18F : 0.1F) : 0;
  return {depth, random_.uniform(style_.magazine ? 0.5F : 1, 2.5F)};
}

float Compositor::rule(const Box& area) {
  const float thickness = random_.uniform(1, 5);
  canvas_.fill({area.corner, {area.size.x, thickness}}, [&](glm::vec2) { return body_.ink; });
  return area.corner.y + thickness;
}

float Compositor::panel(const Box& area) {
  if (style_.magazine) return band(area);
  const bool reversed = random_.chance(0.3F);
  const Colour ground =
      tinted(random_, reversed ? random_.uniform(0.08F, 0.4F) : random_.uniform(0.55F, 0.9F), 0.5F);
  const Type type{pick_font(), body_.size * random_.uniform(0.9F, 1.3F),
                  reversed ? paper_ : draw_ink(ground)};
  const Index lines = 2 + random_.below(6);
  const float padding = 0.7F * type.size;
  const Box box{
      area.corner,
      {area.size.x, std::min(area.size.y, float(lines) * leading_ * type.size + 2 * padding + 1)}};
  canvas_.fill(box, [&](glm::vec2) { return ground; });
  if (reversed) canvas_.mark(box, Zone::reversed);
  paragraph({box.corner + padding, box.size - 2 * padding}, type, lines);
  return box.corner.y + box.size.y;
}

float Compositor::photograph(const Box& area) {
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
                   {pick_font(), std::max(0.8F * body_.size, 12.0F), body_.ink}, random_.below(3));
}

float Compositor::paragraph(const Box& area, const Type& type, Index lines) {
  const float pitch = (type.leading > 0 ? type.leading : leading_) * type.size;
  lines = std::clamp<Index>(Index(area.size.y / pitch), 0, lines);
  float right = area.corner.x;
  for (Index i = 0; i < lines; ++i) {
    const float share = i + 1 == lines ? random_.uniform(0.5F, 1) : 1;
    right = std::max(right, line(type, area.corner + glm::vec2(0, float(i) * pitch + type.size),
                                 share * area.size.x));
  }
  if (lines > 0) {
    canvas_.mark(
        {area.corner + glm::vec2(0, 0.2F * type.size),
         {right - area.corner.x - 0.3F * type.size, float(lines - 1) * pitch + 1.05F * type.size}},
        Zone::paragraph);
  }
  return area.corner.y + float(lines) * pitch;
}

std::u32string Compositor::next_word(const Type& type) const {
  std::u32string word = words_[next_word_ % std::ssize(words_)];
  for (char32_t& letter : word) letter -= type.capitals && letter >= 'a' && letter <= 'z' ? 32 : 0;
  return word;
}

float Compositor::line(const Type& type, glm::vec2 pen, float width) {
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

}  // namespace texelnet::pages
