#include <cmath>
#include <numeric>
#include <random>

#include "clean/geometry.h"
#include "clean/layers.h"
#include "clean/paper.h"
#include "clean/sheet.h"
#include "io/file/bundled.h"
#include "io/image/book.h"
#include "io/pdf/jbig2.h"
#include "support/files.h"

namespace texelnet::clean {
namespace {

/// Lines of hollow boxes, 14 × 20 pixels each, in the place of letters.
io::Page boxes_as_text(Index width, Index height, Rgb paper = {230, 220, 200}) {
  io::Page page{GreyImage(height, width), {300, 300}, ColourImage(height, width)};
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      const Index across = (x + 7 * (y / 40)) % 19;
      const Index down = y % 40;
      const bool in_text =
          std::min({x, y, width - x, height - y}) >= 40 && across < 14 && down < 20;
      const bool is_ink = in_text && (across < 3 || across > 10 || down < 3 || down > 16);
      set_colour(page, y, x, to_colour(is_ink ? Rgb{30, 30, 30} : paper));
    }
  }
  return page;
}

GreyImage dark_pixels(GreyView grey, int threshold = 128) {
  GreyImage mask(grey.rows(), grey.columns());
  for (Index y = 0; y < grey.rows(); ++y) {
    for (Index x = 0; x < grey.columns(); ++x) mask(y, x) = grey(y, x) < threshold ? 0 : 255;
  }
  return mask;
}

/// The tones below the paper of `boxes_as_text`, summed. Resampling does not change that.
double total_ink(const GreyImage& grey) {
  return std::accumulate(grey.values().begin(), grey.values().end(), 0.0,
                         [](double sum, int tone) { return sum + io::luma(230, 220, 200) - tone; });
}

/// As poppler draws them.
io::Page drawn_layers(const io::Page& scan, std::vector<io::pdf::Layer> layers) {
  const test::Scratch folder;
  io::PackedPage page = io::empty_page(scan);
  page.layers = std::move(layers);
  const auto book = io::Book::create(folder / "page.pdf");
  book->add(page);
  book->finish();
  return io::read_page(folder / "page.pdf", io::Colours::kept);
}

/// `page` on a brown desk of 700 × 800 pixels.
io::Page photographed(const io::Page& page, const Quad& corners) {
  const Homography to_page =
      Homography::scaling(double(page.grey.columns()), double(page.grey.rows())) *
      Homography::onto(corners).inverse();
  io::Page photo = warp(page, to_page, 700, 800);
  for (Index y = 0; y < 800; ++y) {
    for (Index x = 0; x < 700; ++x) {
      if (!contains(corners, {double(x) + 0.5, double(y) + 0.5}))
        set_colour(photo, y, x, Colour{150, 110, 70});
    }
  }
  return photo;
}

}  // namespace

TEST_CASE("poppler decodes our JBIG2 to the same bits, at any size and density") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const auto& [width, height, percent] :
       {std::array{3, 2, 50}, {67, 41, 50}, {400, 300, 2}, {333, 250, 97}, {200, 90, 0}}) {
    io::Page mask{GreyImage(height, width), {300, 300}};
    for (std::uint8_t& tone : mask.grey.values()) tone = int(random() % 100) < percent ? 0 : 255;
    const io::pdf::Layer layer{io::pdf::encode_jbig2(mask.grey), io::pdf::onto(whole(mask.grey))};
    CHECK((drawn_layers(mask, {layer}).grey == mask.grey));
  }
}

TEST_CASE("a skew is found to a fifth of a degree, and no ink is cut off") {
  const io::Page level = boxes_as_text(640, 520);
  for (const double degrees : {-15.0, -3.3, 0.0, 0.6, 9.0, 94.0}) {
    // The frame is too small for the turned page, so that levelling it must make it grow.
    const Homography to_level = Homography::translation(320, 260) * Homography::rotation(-degrees) *
                                Homography::translation(-280, -240);
    const io::Page scan = warp(level, to_level, 560, 480);
    const Geometry geometry = find_geometry(scan, {.crop = true, .deskew = true});
    CAPTURE(degrees);
    CHECK(!geometry.corners);
    CHECK_LT(std::abs(geometry.skew + std::remainder(degrees, 90)), 0.2);
    CHECK_EQ(total_ink(straighten(scan, geometry).grey),
             doctest::Approx(total_ink(scan.grey)).epsilon(0.01));
  }
}

TEST_CASE("a page with no lines of text is left as it lies") {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  io::Page specks{GreyImage(500, 500, 240)};
  for (int i = 0; i < 300; ++i) {
    const GreyImage speck(5 + Index(random() % 5), 5 + Index(random() % 5));
    copy(speck, specks.grey.view().block(
                    {Index(random() % 490), Index(random() % 490), speck.columns(), speck.rows()}));
  }
  for (const io::Page& page : {specks, io::Page{GreyImage(1, 1)}, io::Page{GreyImage(2, 900, 255)}})
    CHECK(!find_geometry(page, {.crop = true, .deskew = true}).changes_page());
}

TEST_CASE("the sheet in a photograph is found, unless there is writing outside it") {
  const Quad corners{{{130, 150}, {560, 110}, {640, 690}, {110, 740}}};
  io::Page photo = photographed(boxes_as_text(480, 600), corners);
  const Geometry geometry = find_geometry(photo, {.crop = true});
  REQUIRE(geometry.corners);
  for (int i = 0; i < 4; ++i) CHECK_LT(distance((*geometry.corners)[i], corners[i]), 5);

  const io::Page note = boxes_as_text(500, 120, {150, 110, 70});
  copy(note.grey.view().row_range(30, 60), photo.grey.view().block({50, 20, 500, 60}));
  copy(note.colour.view().row_range(30, 60), photo.colour.view().block({50, 20, 500, 60}));
  CHECK(!find_geometry(photo, {.crop = true}).corners);
}

TEST_CASE("layers keep red ink red, and faint text that the mask lacks") {
  io::Page scan = boxes_as_text(640, 480);
  const GreyImage strokes = dark_pixels(scan.grey);
  GreyImage mask = strokes;
  for (Index y = 0; y < 480; ++y) {
    for (Index x = 0; x < 640; ++x) {
      if (strokes(y, x) == 0 && y / 40 == 2) set_colour(scan, y, x, Colour{200, 20, 30});
      if (strokes(y, x) != 0 || y / 40 != 6) continue;
      set_colour(scan, y, x, Colour{170, 160, 140});
      mask(y, x) = 255;
    }
  }
  const io::Page drawn = drawn_layers(scan, split_layers(scan, mask, {}));
  const auto mean_error = [&](Index line) {
    std::vector<float> errors;
    for (Index y = 40 * line; y < 40 * line + 20; ++y) {
      for (Index x = 0; x < 640; ++x) {
        if (strokes(y, x) == 0)
          errors.push_back(colour_distance(colour_at(drawn, y, x), colour_at(scan, y, x)));
      }
    }
    return std::reduce(errors.begin(), errors.end()) / float(errors.size());
  };
  CHECK_LT(mean_error(2), 25);
  CHECK_LT(mean_error(6), 20);  // The background alone would be 30 off.
  CHECK_LT(mean_error(9), 8);
}

TEST_CASE("print that is too small for a mask stays one plain image") {
  const io::Page page = io::decode_page(io::bundled_page());
  const io::Page coarse = to_page(means(page, whole(page.grey), 2), page);
  const std::vector<io::pdf::Layer> layers = split_layers(coarse, dark_pixels(coarse.grey), {});
  REQUIRE_EQ(layers.size(), 1);
  CHECK(!layers[0].mask);
  CHECK_EQ(layers[0].image.width, coarse.grey.columns());
}

TEST_CASE("whitening removes a shadow, and keeps the ink in it") {
  io::Page scan = boxes_as_text(640, 480);
  const GreyImage strokes = dark_pixels(scan.grey);
  for (Index y = 0; y < 480; ++y) {
    for (Index x = 0; x < 640; ++x)
      set_colour(scan, y, x, colour_at(scan, y, x) * (1 - float(x) / 1100));
  }
  const io::Page white_page = whiten(scan, {});
  CHECK((dark_pixels(white_page.grey, 245) == strokes));
  CHECK((dark_pixels(white_page.grey, 60) == strokes));
}

TEST_CASE("a page is blank with specks, but not with a page number or faint pencil") {
  io::Page page{GreyImage(1400, 1000, 235)};
  page.grey(500, 500) = 0;
  CHECK(is_blank(page, dark_pixels(page.grey)));
  const GreyImage no_ink = dark_pixels(page.grey);
  io::Page numbered = page;
  copy(GreyImage(12, 3), numbered.grey.view().block({500, 1330, 3, 12}));
  CHECK(!is_blank(numbered, dark_pixels(numbered.grey)));
  copy(GreyImage(2, 300, 205), page.grey.view().block({100, 300, 300, 2}));
  CHECK(!is_blank(page, no_ink));
}

}  // namespace texelnet::clean
