#include "extract/page_samples.h"
#include "extract/score.h"
#include "pages/generator.h"
#include "support/networks.h"

namespace texelnet::extract {
using namespace pages;

TEST_CASE("a generated page follows from its seed, and its truth lies on its ink") {
  Corpus corpus{{Font("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")},
                {{U"Lorem", U"ipsum", U"слово"}},
                {ColourImage(8, 8, {250, 250, 250})}};
  const GeneratedPage page = generate_page(corpus, {400, 300}, 1);
  CHECK((page.scan == generate_page(corpus, {400, 300}, 1).scan));
  CHECK((page.strokes != generate_page(corpus, {400, 300}, 2).strokes));

  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (Index i = 0; i < page.scan.size(); ++i) {
    sums.at(int(is_text(page.strokes.values()[i]))) += page.scan.values()[i][1];
    ++counts.at(int(is_text(page.strokes.values()[i])));
  }
  CHECK_GT(counts[1], 1000);
  CHECK_LT(sums[1] / counts[1], 0.6 * sums[0] / counts[0]);
}

TEST_CASE("a stroke grows by a disc") {
  GreyImage dot(9, 9, 255);
  dot(4, 4) = 0;
  const GreyImage grown = grow(dot, 3);
  CHECK_EQ(std::ranges::count(grown.values(), 0), 37);
  CHECK_EQ(grown(4, 7), 0);
  CHECK_EQ(grown(7, 7), 255);
}

TEST_CASE("validation pixels come from pages that training never sees") {
  const auto flat_page = [](Index i) {
    return std::pair(GreyImage(4, 4, std::uint8_t(i)), GreyImage(4, 4, i % 2 == 0 ? 0 : 255));
  };
  const mlp::Dataset data =
      sample_pages(flat_page, 10, test::make_image_model(0, {}, "sigmoid"), {50, 0.2});
  REQUIRE_EQ(data.validation().size(), 10);
  for (Index row = 0; row < 40; ++row) {
    CHECK_EQ(data.targets(row, 0), int((data.inputs(row, 0) + 1) * 128) % 2 == 0 ? 1 : 0);
    for (Index held = 40; held < 50; ++held) CHECK_NE(data.inputs(row, 0), data.inputs(held, 0));
  }
}

}  // namespace texelnet::extract
