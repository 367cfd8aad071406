#include "core/random.h"
#include "extract/components.h"
#include "extract/overlay.h"
#include "extract/pipeline.h"
#include "extract/score.h"
#include "extract/tone_cells.h"
#include "io/file/bundled.h"
#include "mlp/cpu_backend.h"
#include "support/ink_pages.h"

namespace texelnet::extract {
namespace {

GreyImage red_pixels(const ColourImage& colour) {
  GreyImage red(colour.rows(), colour.columns());
  std::ranges::transform(colour.values(), red.values().begin(),
                         [](const Rgb& pixel) { return pixel[0] > pixel[1] ? 0 : 255; });
  return red;
}

void check_hard_ink(const RunNetwork& network) {
  const auto mask_of = [&](const io::Page& scan) { return process_page(scan, network, {}).mask; };
  CHECK_GE(black_share(mask_of(FormPage().scan), FormPage::filled_box), 0.9);
  for (const char* name : {"headline-120pt-300dpi.png", "large-characters.jpg"}) {
    INFO(name);
    const io::Page scan = ink_fixture(name);
    const GreyImage mask = mask_of(scan);
    CHECK_GE(score(mask, thresholded(scan.grey, 100)).recall, 95);
    CHECK_GE(score(mask, thresholded(scan.grey, 190)).precision, 90);
  }

  // Away from their edges, the modules of a QR code are those of a plain threshold.
  const io::Page code = ink_fixture("scan-qr-code.jpg");
  const GreyImage mask = mask_of(code);
  const GreyImage plain = thresholded(code.grey);
  CHECK_EQ(score(mask, lightest_around(plain, 2)).recall, 100);
  CHECK_EQ(score(mask, darkest_around(plain, 2)).precision, 100);

  const io::Page hues = ink_fixture("colour-red-on-green.png");
  const GreyImage red = red_pixels(hues.colour);
  const PageResult page = process_page(hues, network, {.grey = true});
  CHECK_GE(score(page.mask, red).f_measure, 88);
  CHECK_GE(score(page.grey, red).f_measure, 88);
}

}  // namespace

TEST_CASE("the guard alone keeps boxes, headlines, large soft print, codes and red on green") {
  check_hard_ink(network_giving());
}

#ifndef __SANITIZE_ADDRESS__  // Five megapixels of the U-Net would take a minute there.
TEST_CASE("ink keeps boxes, headlines, large soft print, codes and red on green") {
  const auto backend = mlp::make_cpu_backend();
  Extractor extractor(*backend, read_page_model("ink"));
  check_hard_ink([&](const io::Page& page, bool keep) { return extractor.extract(page, keep); });
}
#endif

TEST_CASE("the guard trims a loose outline of red on green, and keeps every red pixel") {
  const io::Page hues = ink_fixture("colour-red-on-green.png");
  const GreyImage red = red_pixels(hues.colour);
  const Score trimmed =
      score(process_page(hues, network_giving(darkest_around(red, 1)), {}).mask, red);
  CHECK_EQ(trimmed.recall, 100);
  CHECK_GT(trimmed.precision, 85);
}

TEST_CASE("the guard restores an erased line and says so; without it, the audit doubts the line") {
  const FormPage form;
  CHECK(process_page(form.scan, network_giving(form.truth), {}).warnings.empty());
  const RunNetwork network = network_giving(form.truth_without(FormPage::second_line));
  for (const bool guard : {true, false}) {
    const PageResult page = process_page(form.scan, network, {.guard = guard, .grey = true});
    CHECK_EQ(score(page.mask, form.truth).recall > 99, guard);
    CHECK_GT(score(page.grey, form.truth).recall, 95);
    REQUIRE_EQ(page.warnings.size(), 1);
    test::check_mentions(page.warnings[0].message, guard ? "restored" : "left out");
    REQUIRE_FALSE(page.warnings[0].places.empty());
    for (const Rect& place : page.warnings[0].places)
      CHECK_EQ(share_inside(place, FormPage::second_line), 1);
    const Rect& place = page.warnings[0].places[0];
    CHECK((draw_overlay(page)(place.y, place.x) == Rgb{230, 159, 0}));
  }
}

TEST_CASE("a pale line that the network drops is doubted, and kept in the grey page") {
  FormPage form;
  for (Index y = 100; y < 166; ++y) {
    for (std::uint8_t& tone : form.scan.grey.row(y)) tone = std::uint8_t(118 + tone / 2);
  }
  const GreyImage mask = form.truth_without(FormPage::second_line);
  const PageResult page = process_page(form.scan, network_giving(mask), {.grey = true});
  CHECK((page.mask == mask));
  CHECK_EQ(page.warnings.size(), 1);
  CHECK_GT(score(page.grey, form.truth).recall, 95);
}

TEST_CASE("lines that fade out of the mask draw a warning, and the grey page keeps more of them") {
  const GreyImage print = mean_around(FormPage().scan.grey, 1);
  GreyImage scan(print.rows() / 2, print.columns() / 2);
  GreyImage truth = scan;
  GreyImage mask = scan;
  for (Index y = 0; y < scan.rows(); ++y) {
    for (Index x = 0; x < scan.columns(); ++x) {
      const double strength = std::min(0.2 + std::pow(double(x - 200) / 200, 4), 1.0);
      const int tone = print(2 * y, 2 * x);
      scan(y, x) = std::uint8_t(235 - strength * (235 - tone));
      truth(y, x) = tone < 128 ? 0 : 255;
      mask(y, x) = strength > 0.205 ? truth(y, x) : 255;
    }
  }
  CHECK(process_page({scan}, network_giving(truth), {}).warnings.empty());
  const PageResult page = process_page({scan}, network_giving(mask), {.grey = true});
  REQUIRE_EQ(page.warnings.size(), 1);
  CHECK_GE(page.warnings[0].places.size(), 4);
  CHECK_GT(score(page.grey, truth).recall, score(mask, truth).recall + 5);
}

TEST_CASE("the guard leaves show-through, stains, tinted bands and a scanner's border alone") {
  FormPage form;
  GreyImage& grey = form.scan.grey;
  GreyImage ghost = mean_around(mean_around(grey, 2), 2);
  for (Index y = 0; y < ghost.rows(); ++y) std::ranges::reverse(ghost.row(y));
  GreyImage stain(grey.rows(), grey.columns(), 255);
  fill_box(stain, {1000, 540, 50, 50}, 30);
  stain = mean_around(mean_around(stain, 12), 12);
  fill_box(stain, FormPage::free_space, 140);
  fill_box(stain, {0, 0, 30, grey.rows()}, 10);
  for (Index y = 0; y < grey.rows(); ++y) {
    for (Index x = 0; x < grey.columns(); ++x) {
      const int behind = ghost.view().clamped(y - 30, x);
      grey(y, x) = std::uint8_t(grey(y, x) * stain(y, x) / 255 * (40 + behind) / 295);
    }
  }
  const PageResult page = process_page(form.scan, network_giving(form.truth), {});
  CHECK((page.mask == form.truth));
  CHECK(page.warnings.empty());
}

TEST_CASE("the guard fills a hollowed bar, but not the dark ground of light text") {
  FormPage form;
  constexpr Rect band{30, 100, 1140, 66};
  for (Index y = band.y; y < band.y + band.height; ++y) {
    for (std::uint8_t& tone : form.scan.grey.row(y).subspan(band.x, band.width)) tone = 255 - tone;
  }
  constexpr Rect bar = FormPage::free_space;
  fill_box(form.scan.grey, bar, 20);
  fill_box(form.truth, bar, 0);
  const GreyImage hollow =
      form.truth_without({bar.x + 4, bar.y + 4, bar.width - 8, bar.height - 8});
  const GreyImage mask = process_page(form.scan, network_giving(hollow), {}).mask;
  CHECK_EQ(black_share(mask, bar), 1);
  CHECK_LT(black_share(mask, band), black_share(hollow, band) + 0.01);
}

TEST_CASE("what a network calls a picture is exempt only where its tones are continuous") {
  const FormPage form;
  CHECK_GT(score(process_page(form.scan, network_giving({}, 1), {}).mask, form.truth).recall, 99);

  io::Page photograph{{200, 300}};
  copy(io::decode_page(io::bundled_page()).grey.view().block({450, 540, 300, 200}),
       photograph.grey.view());
  for (Index x = 40; x < 260; x += 20) fill_box(photograph.grey, {x, 60, 4, 30}, 0);
  const auto marked = [&](float picture) {
    return black_share(process_page(photograph, network_giving({}, picture), {}).mask,
                       {0, 0, 300, 200});
  };
  CHECK_GT(marked(0), 0.005);
  CHECK_EQ(marked(1), 0);
}

TEST_CASE("an empty mask draws a warning on a page with content, and none on a blank one") {
  const RunNetwork unguarded = [](const io::Page& page, bool /*keep_probability*/) {
    return Extraction{{page.grey.rows(), page.grey.columns(), 255}};
  };
  CHECK_EQ(process_page(FormPage().scan, unguarded, {}).warnings.size(), 1);
  Random random(1);
  for (const auto& [rows, columns] : {std::pair{1, 1}, {200, 3}, {9, 17}, {600, 500}}) {
    io::Page blank{{rows, columns}};
    std::ranges::generate(blank.grey.values(),
                          [&] { return std::uint8_t(230.5F + 3 * random.normal()); });
    blank.colour = io::coloured(blank.grey);
    const PageResult page = process_page(blank, network_giving(), {.grey = true, .regions = true});
    CHECK((page.mask == GreyImage(rows, columns, 255)));
    CHECK(page.warnings.empty());
    CHECK(page.regions.empty());
  }
}

TEST_CASE("the guard's cells and filters agree with plain loops") {
  Random random(2);
  for (int round = 0; round < 20; ++round) {
    GreyImage image(1 + random.below(40), 1 + random.below(70));
    std::ranges::generate(image.values(), [&] { return std::uint8_t(random.below(256)); });
    const Index radius = random.below(round % 2 == 0 ? 4 : 45);
    const GreyImage blank(divide_up(image.rows(), 8), divide_up(image.columns(), 8), 255);
    CellRanges wanted{blank, {blank.rows(), blank.columns()}};
    GreyImage darkest = image;
    for (Index i = 0; i < image.size(); ++i) {
      const auto [y, x] = std::pair(i / image.columns(), i % image.columns());
      wanted.low(y / 8, x / 8) = std::min(wanted.low(y / 8, x / 8), image(y, x));
      wanted.high(y / 8, x / 8) = std::max(wanted.high(y / 8, x / 8), image(y, x));
      for (Index k = 0; k < image.size(); ++k) {
        if (std::abs(k / image.columns() - y) <= radius &&
            std::abs(k % image.columns() - x) <= radius)
          darkest(y, x) = std::min(darkest(y, x), image.values()[k]);
      }
    }
    const CellRanges cells = cell_ranges(image);
    CHECK((cells.low == wanted.low && cells.high == wanted.high));
    CHECK((darkest_around(image, radius) == darkest));

    GreyImage quarter(divide_up(image.rows(), 4), divide_up(image.columns(), 4));
    for (Index i = 0; i < quarter.size(); ++i) {
      double sum = 0;
      for (Index k = 0; k < 16; ++k) {
        sum += image.view().clamped(i / quarter.columns() * 4 + k / 4,
                                    i % quarter.columns() * 4 + k % 4);
      }
      quarter.values()[i] = std::uint8_t(std::lround(sum / 16));
    }
    CHECK((quarter_size(image) == quarter));
    CHECK((quarter_size(io::coloured(image)) == io::coloured(quarter)));
  }
}

}  // namespace texelnet::extract
