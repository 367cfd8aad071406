// The blocks that only `Style::magazine` sets.

#include "pages/compositor.h"

namespace texelnet::pages {

float Compositor::opener(const Box& area) {
  const float choice = random_.uniform();
  return choice < 0.25F   ? photograph(area)
         : choice < 0.62F ? banner(area)
         : choice < 0.8F  ? tabs(area)
                          : band(area);
}

Type Compositor::display_type(float size, Colour ground) {
  Type type{pick_font(), size, draw_ink(ground)};
  if (random_.chance(0.6F)) type.cut = {random_.uniform(0, 0.12F), random_.uniform(0.6F, 1.05F)};
  type.capitals = random_.chance(0.5F);
  type.leading = type.capitals ? random_.uniform(0.85F, 1.1F) : random_.uniform(1, 1.25F);
  return type;
}

float Compositor::banner(const Box& area) {
  const float size =
      std::min({random_.log_uniform(60, 480), area.size.x / 2.5F, area.size.y / 1.5F});
  const float end = paragraph(area, display_type(size, paper_), 1 + random_.below(3)) + 0.2F * size;
  if (size < 100 || random_.chance(0.6F)) return end;
  return paragraph({{area.corner.x, end}, area.size - glm::vec2(0, end - area.corner.y)},
                   display_type(0.4F * size, paper_), 1) +
         0.1F * size;
}

float Compositor::band(const Box& area) {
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
  canvas_.fill(box, [&](glm::vec2 at) { return ground * (1 + drift * at.x) + 0.5F * screen(at); });
  canvas_.mark(box, is_dark(ground) ? Zone::reversed : 0, Zone::reversed);
  if (height <= area.size.y) {
    paragraph(
        {box.corner + padding - glm::vec2(0, 0.2F * size), {box.size.x - 2 * padding.x, size_.y}},
        type, lines);
  }
  return box.corner.y + box.size.y;
}

float Compositor::tabs(const Box& area) {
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

float Compositor::leaders(const Box& area) {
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

float Compositor::bars(const Box& area) {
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

float Compositor::columns(const Box& area, float thickness) {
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

}  // namespace texelnet::pages
