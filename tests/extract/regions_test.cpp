#include "extract/regions.h"

#include "core/random.h"
#include "extract/touching_lines.h"
#include "support/ink_pages.h"

namespace texelnet::extract {

TEST_CASE("lines that strokes tie together are parted, and a single line is left whole") {
  const auto lines_of = [](const GreyImage& mask) {
    const std::vector<Blob> marks = components(mask);
    Blob all = marks.front();
    for (const Blob& mark : std::span(marks).subspan(1)) all.join(mark);
    return split_touching_lines(mask, all);
  };
  const FormPage form;
  GreyImage tied = form.truth_without({0, 480, 1200, 180});
  for (Index y = 70; y < 400; y += 66) fill_box(tied, {200 + y, y, 4, 60}, 0);
  const std::vector<Rect> lines = lines_of(tied);
  REQUIRE_EQ(lines.size(), 6);
  CHECK_GT(share_inside(lines[1], FormPage::second_line), 0.8);
  CHECK_EQ(lines_of(form.truth_without({0, 100, 1200, 560})).size(), 1);
}

TEST_CASE("regions keep to their side of a narrow gutter, and come in reading order") {
  // Letters are boxes 20 pixels high. The gutter is narrower than a word space, and has a rule.
  GreyImage mask(900, 1000, 255);
  Random random(3);
  const auto set_line = [&](Index left, Index right, Index y) {
    for (Index x = right - 12; x >= left; x -= random.below(6) == 0 && x > left + 48 ? 32 : 16)
      fill_box(mask, {x, y, 12, 20}, 0);
  };
  set_line(50, 940, 30);
  for (Index line = 0; line < 20; ++line) {
    const Index y = 66 + 32 * line + (line < 10 ? 0 : 50);
    set_line(50, 494, y);
    set_line(512, 956, y);
    fill_box(mask, {502, y, 2, 28}, 0);
  }
  set_line(50, 940, 830);
  const std::vector<TextRegion> regions = find_text(mask, {});
  REQUIRE_EQ(regions.size(), 6);
  const std::array<Rect, 4> wanted{
      {{50, 66, 444, 308}, {50, 436, 444, 308}, {512, 66, 444, 308}, {512, 436, 444, 308}}};
  CHECK_EQ(regions[0].box.y, 30);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    CHECK_EQ(share_inside(regions[i + 1].box, wanted[i]), 1);
    CHECK_EQ(regions[i + 1].lines.size(), 10);
  }
  CHECK_EQ(regions[5].box.y, 830);
}

}  // namespace texelnet::extract
