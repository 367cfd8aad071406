#include "render/sheets.h"

#include <doctest/doctest.h>

#include "render/surface.h"

namespace texelnet::render {
namespace {

/// Twenty units of 2 × 2 pixels, blank but for one pixel each: `odd` in the first, else `others`.
std::string sheet_of_dots(float odd, float others, PictureFormat format) {
  Matrix<float> vectors(20, 4, 0.0F);
  for (Index unit = 0; unit < 20; ++unit) vectors(unit, 0) = unit == 0 ? odd : others;
  return draw_units({.width = 5, .height = 4}, vectors, 2, format);
}

TEST_CASE("one very dark picture leaves the rest of a sheet as it was") {
  CHECK(sheet_of_dots(50, 1, PictureFormat::png) == sheet_of_dots(1, 1, PictureFormat::png));
}

TEST_CASE("a sheet that is nearly blank takes its black from the darkest picture") {
  CHECK_NE(sheet_of_dots(50, 0, PictureFormat::svg).find("black 50"), std::string::npos);
}

TEST_CASE("units with values of both signs get a scale of their whole range") {
  const std::string sheet = sheet_of_dots(-50, 2, PictureFormat::svg);
  CHECK_NE(sheet.find("\n-50\n"), std::string::npos);
  CHECK_NE(sheet.find("\n2\n"), std::string::npos);
}

TEST_CASE("labels beyond ASCII are drawn, and long ones are cut to their room") {
  const auto drawn = [](const std::string& label) {
    Surface surface({80, 20}, PictureFormat::png);
    surface.text({2, 10}, label, Align::left);
    return surface.finish();
  };
  CHECK((drawn("ж") != drawn("?")));
  CHECK((drawn("ж") != drawn("λ")));
  CHECK_GT(text_width("WWWWWWWWWW"), 100);
  CHECK_LE(text_width("WWWWWWWWWW", 40), 40);
}

}  // namespace
}  // namespace texelnet::render
