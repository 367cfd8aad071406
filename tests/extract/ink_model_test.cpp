#include <fmt/core.h>

#include "extract/clean_page.h"
#include "extract/pipeline.h"
#include "extract/score.h"
#include "io/file/bundled.h"
#include "io/image/image_folders.h"
#include "mlp/cpu_backend.h"
#include "pages/scanner.h"
#include "pages/wear.h"
#include "support/prima.h"

namespace texelnet::extract {
using namespace pages;
namespace {

/// What `texelnet extract` makes of a page by default, with its regions.
PageResult extract(const io::Page& page) {
  const auto backend = mlp::make_cpu_backend();
  Extractor extractor(*backend, read_page_model("ink"));
  return process_page(
      page, [&](const io::Page& scan, bool keep) { return extractor.extract(scan, keep); },
      {.regions = true});
}

PageResult extract(const GreyImage& page) { return extract(io::Page{page}); }

Index count_marked(GreyView mask) {
  Index count = 0;
  for (Index y = 0; y < mask.rows(); ++y) count += std::ranges::count(mask.row(y), 0);
  return count;
}

/// A page that a test sets by hand.
class Sheet {
 public:
  explicit Sheet(glm::ivec2 size, float paper = 0.93F) : canvas_(size, 0, Colour(paper)) {}

  void band(const Box& box, float tone) {
    canvas_.fill(box, [&](glm::vec2) { return Colour(tone); });
  }

  void print(std::string_view words, glm::vec2 pen, float size, float tone, Cut cut = {}) {
    for (const char letter : words) {
      canvas_.print(font_, letter, size, pen, Colour(tone), cut);
      pen.x += size * (font_.advance(letter) + cut.boldness);
    }
  }

  LabelledPage scanned() const {
    Random random(1);
    GeneratedPage page{scan(canvas_, {.blur = 0.6F, .noise = 0.008F}, random)};
    page.strokes = {page.scan.rows(), page.scan.columns()};
    std::ranges::transform(canvas_.coverage().values(), page.strokes.values().begin(),
                           [](float cover) { return cover > 0.35F ? 0 : 255; });
    return LabelledPage::of(page);
  }

  double f_measure() const {
    const LabelledPage page = scanned();
    return score(extract(page.grey).mask, page.strokes).f_measure;
  }

 private:
  Canvas canvas_;
  Font font_{"/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf"};
};

/// The share that is marked of the light pixels in an area that have its dark ground on both sides.
double light_share(const test::Prima& prima, const GreyImage& mask, const GreyImage& area) {
  Index light = 0;
  Index marked = 0;
  for (Index y = 0; y < area.rows(); ++y) {
    std::vector<Index> dark;
    for (Index x = 0; x < area.columns(); ++x) {
      if (area(y, x) != 0 && prima.page(y, x) < 115) dark.push_back(x);
    }
    for (Index x = dark.empty() ? 0 : dark.front(); !dark.empty() && x < dark.back(); ++x) {
      light += Index(prima.page(y, x) >= 190);
      marked += Index(prima.page(y, x) >= 190 && is_text(mask(y, x)));
    }
  }
  return double(marked) / double(light);
}

constexpr std::string_view sentence = "The quick brown fox jumps over the dog";

}  // namespace

TEST_CASE("ink keeps a line on a mid-tone band, and leaves the band white") {
  Sheet sheet({700, 400});
  sheet.band({{30, 160}, {640, 70}}, 0.5F);
  sheet.print(sentence, {50, 205}, 28, 0.03F);
  const LabelledPage page = sheet.scanned();
  const GreyImage mask = extract(page.grey).mask;
  CHECK_GT(score(mask, page.strokes).recall, 98);
  CHECK_EQ(score(mask, grow(page.strokes, 1)).precision, 100);
}

TEST_CASE("ink makes dark and light text on one page both black, and so does the clean page") {
  Sheet sheet({700, 400});
  sheet.band({{0, 200}, {700, 200}}, 0.12F);
  for (const float y : {70.0F, 110.0F, 150.0F}) {
    sheet.print(sentence, {50, y}, 28, 0.1F);
    sheet.print(sentence, {50, y + 200}, 28, 0.95F);
  }
  CHECK_GT(sheet.f_measure(), 93);
  const LabelledPage page = sheet.scanned();
  const GreyImage clean = clean_page(page.grey, extract(page.grey).mask);
  CHECK_GT(score(clean, page.strokes).f_measure, 85);
  CHECK_EQ(clean(205, 10), 255);
  CHECK_EQ(std::ranges::min(clean.values()), 0);
  CHECK_GT(std::ranges::count_if(clean.values(), [](int tone) { return tone > 60 && tone < 200; }),
           count_marked(page.strokes) / 5);
}

TEST_CASE("ink keeps pale coloured labels on the fields of a map, and leaves the fields white") {
  Sheet sheet({640, 400}, 1);
  for (const glm::vec2 pen : {glm::vec2(20, 60), {230, 170}, {60, 260}, {200, 350}})
    sheet.print(sentence, pen, 18, 0);
  const LabelledPage labels = sheet.scanned();
  constexpr std::array<Rgb, 3> fields{{{110, 165, 190}, {230, 200, 100}, {195, 130, 65}}};
  constexpr std::array<Rgb, 3> inks{{{30, 110, 165}, {200, 70, 50}, {100, 70, 40}}};
  io::Page map{labels.grey, {}, io::coloured(labels.grey)};
  for (Index y = 0; y < map.grey.rows(); ++y) {
    for (Index x = 0; x < map.grey.columns(); ++x) {
      const auto field = std::size_t(double(x) + 60 + 60 * std::sin(double(y) / 37)) / 260;
      Rgb& pixel = map.colour(y, x);
      for (int c = 0; c < 3; ++c)
        pixel[c] = std::uint8_t(std::lerp(inks[field][c], fields[field][c], pixel[c] / 255.0));
      map.grey(y, x) = io::luma(pixel[0], pixel[1], pixel[2]);
    }
  }
  const GreyImage mask = extract(map).mask;
  CHECK_GT(score(mask, labels.strokes).recall, 90);
  CHECK_GT(score(mask, grow(labels.strokes, 1)).precision, 90);
}

TEST_CASE("ink keeps a line that fades to a fifth of its strength") {
  Sheet sheet({700, 240}, 1);
  for (const float y : {60.0F, 120.0F, 180.0F}) sheet.print(sentence, {30, y}, 30, 0.3F);
  LabelledPage page = sheet.scanned();
  for (Index i = 0; i < page.grey.size(); ++i) {
    const double strength = std::clamp(1.8 - double(i % 700) / 300, 0.2, 1.0);
    page.grey.values()[i] = std::uint8_t(255 - strength * (255 - page.grey.values()[i]));
  }
  const Rect faded{480, 0, 220, 240};
  CHECK_GT(
      score(extract(page.grey).mask.view().block(faded), page.strokes.view().block(faded)).recall,
      85);
}

TEST_CASE("ink reads from 100 to 600 dpi, and leaves headlines solid") {
  for (const float dpi : {100.0F, 300.0F, 600.0F}) {
    const float size = 10 * dpi / 72;
    Sheet sheet(glm::vec2(22, 6) * size);
    for (const float line : {1.5F, 2.8F, 4.1F})
      sheet.print(sentence, glm::vec2(1, line) * size, size, 0.1F);
    INFO(dpi);
    CHECK_GT(sheet.f_measure(), dpi < 200 ? 85 : 95);
  }
  Sheet sheet({1400, 700});
  sheet.print("NEWS", {100, 470}, 330, 0.06F, {0.07F});
  CHECK_GT(sheet.f_measure(), 98);
}

TEST_CASE("ink keeps the dots of a table of contents") {
  Sheet sheet({500, 200});
  sheet.print("Index . . . . 12", {60, 110}, 32, 0.08F);
  const LabelledPage page = sheet.scanned();
  const Rect dots{155, 90, 90, 30};
  REQUIRE_GT(count_marked(page.strokes.view().block(dots)), 40);
  CHECK_GT(
      score(extract(page.grey).mask.view().block(dots), page.strokes.view().block(dots)).recall,
      85);
}

TEST_CASE("ink leaves a large dark photograph and its margins white, and keeps its caption") {
  Sheet sheet({800, 900});
  sheet.print(sentence, {60, 850}, 26, 0.08F);
  LabelledPage page = sheet.scanned();
  const GreyImage bundled = io::decode_page(io::bundled_page()).grey;
  const Rect photograph{40, 40, 720, 720};
  for (Index i = 0; i < photograph.width * photograph.height;
       ++i) {  // Its cat, enlarged and darkened.
    page.grey(40 + i / 720, 40 + i % 720) = bundled(530 + i / 720 / 3, 450 + i % 720 / 3) / 2;
  }
  const PageResult result = extract(page.grey);
  CHECK_GT(score(result.mask, page.strokes).recall, 93);
  CHECK_LT(count_marked(result.mask.view().row_range(0, 800)), 720 * 720 / 200);
  REQUIRE_EQ(result.pictures.size(), 1);
  CHECK_LE(std::abs(result.pictures[0].width - photograph.width), 32);
}

TEST_CASE("ink leaves blank paper white, with no regions, whatever its size and noise") {
  GreyImage noisy(600, 500);
  Random random(1);
  std::ranges::generate(noisy.values(), [&] { return std::uint8_t(230.5F + 3 * random.normal()); });
  for (const GreyImage& blank :
       {noisy, GreyImage(300, 300, 255), GreyImage(300, 300, 0), GreyImage(300, 300, 128),
        GreyImage(1, 1, 255), GreyImage(200, 3, 240), GreyImage(70, 8000, 255)}) {
    const PageResult result = extract(blank);
    const GreyImage white(blank.rows(), blank.columns(), 255);
    CHECK((result.mask == white));
    CHECK((clean_page(blank, result.mask) == white));
    CHECK(result.regions.empty());
    CHECK(result.pictures.empty());
  }
}

TEST_CASE("regions keep columns and paragraphs apart, and follow a short last line") {
  Sheet sheet({1100, 330});
  for (const float x : {40.0F, 570.0F}) {
    // The lines differ, since spaces that stand under each other in every line make a gutter.
    sheet.print(sentence, {x, 50}, 24, 0);
    sheet.print("Quick brown fox jumps over the dog the", {x, 80}, 24, 0);
    sheet.print("over the dog The quick brown fox jumps", {x, 110}, 24, 0);
    sheet.print("jumps over the dog The quick brown fox", {x, 210}, 24, 0);
    sheet.print("brown fox jumps over the dog The quick", {x, 240}, 24, 0);
    sheet.print("The end", {x, 140}, 24, 0);
  }
  const std::vector<TextRegion> regions = find_text(sheet.scanned().strokes, {});
  REQUIRE_EQ(regions.size(), 4);
  CHECK_EQ(regions[0].lines.size(), 4);
  CHECK_EQ(regions[0].outline().size(), 6);
  CHECK_LE(std::abs(regions[0].box.y - 32), 2);
  CHECK_LT(regions[0].box.width, 510);
  CHECK_EQ(regions[3].outline().size(), 4);
}

TEST_CASE("ink reaches an F-measure of 92.5 on the contests of 2014 and 2016 [data]") {
  const io::Path folder = test::data_folder() / "dibco/test";
  const std::vector<io::ImagePair> pairs = io::pair_images(folder, folder);
  double sum = 0;
  for (const io::ImagePair& pair : pairs) {
    const auto [page, truth] = io::read_pair(pair);
    sum += score(extract(page).mask, truth).f_measure;
  }
  MESSAGE("F-measure ", sum / double(pairs.size()));
  CHECK_GE(sum / double(pairs.size()), 92.5);
}

TEST_CASE("ink finds a magazine's text and its regions, and leaves most of its photograph [data]") {
  for (const Index reduction : {1, 2}) {
    const test::Prima prima(reduction);
    const PageResult result = extract(prima.page);
    const double photograph = prima.marked_share(result.mask, "<ImageRegion");
    const std::string reversed = "<TextRegion[^>]*textColour=\"white\"";
    const double light = light_share(prima, result.mask, prima.area(reversed));
    const double ground = prima.marked_share(result.mask, reversed, 0, 115);

    GreyImage found(prima.page.rows(), prima.page.columns());
    for (const TextRegion& region : result.regions) {
      test::Polygon polygon;
      for (const auto& [x, y] : region.outline()) polygon.push_back({double(x), double(y)});
      test::fill_polygon(found, polygon);
    }
    GreyImage wanted = prima.area("<TextRegion");
    const GreyImage chart = prima.area("<ChartRegion");
    for (GreyImage* area : {&found, &wanted}) {
      std::ranges::transform(area->values(), chart.values(), area->values().begin(),
                             [](int inside, int ignored) { return inside > ignored ? 0 : 255; });
    }
    const Score regions = score(found, wanted);
    MESSAGE(fmt::format(
        "1/{}: {:.2f}% of the photograph; {:.1f}% of white strokes, {:.1f}% of their ground; "
        "precision {:.1f}, recall {:.1f}",
        reduction, 100 * photograph, 100 * light, 100 * ground, regions.precision, regions.recall));
    WARN_LE(photograph, 0.01);  // This is the aim, which the model misses at full size.
    CHECK_LE(photograph, reduction == 1 ? 0.015 : 0.01);
    CHECK_GE(light, 0.9);
    WARN_LE(ground, 0.05);  // At half size, the model marks the left end of a small label.
    CHECK_LE(ground, reduction == 1 ? 0.05 : 0.07);
    CHECK_GE(regions.precision, 97);
    CHECK_GE(regions.recall, 94);
  }
}

}  // namespace texelnet::extract
