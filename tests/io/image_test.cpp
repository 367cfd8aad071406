#include "io/image/image.h"

#include "extract/score.h"
#include "io/image/document.h"
#include "io/image/image_folders.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::io {
namespace {

using test::check_mentions;
using test::error_of;

GreyImage variant(std::string_view name) {
  return read_page(test::data_folder() / "variants" / name).grey;
}

/// Puts an EXIF block with only an orientation after a JPEG's first marker.
std::string with_orientation(const std::string& jpeg, int orientation) {
  using namespace std::string_literals;
  return jpeg.substr(0, 2) +
         "\xff\xe1\0\x22"
         "Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s +
         char(orientation) + "\0\0\0\0\0\0"s + jpeg.substr(2);
}

}  // namespace

TEST_CASE("masks and grey images keep their pixels and resolution") {
  const test::Scratch folder;
  const GreyImage grey = test::make_noise(37, 21);
  GreyImage mask = grey;
  for (std::uint8_t& tone : mask.values()) tone = extract::is_text(tone) ? 0 : 255;
  for (const std::string name : {"a.png", "a.TIF", "a.bmp", "a.pbm", "a.pgm"}) {
    INFO(name);
    write_mask(folder / name, mask, {300, 200});
    const Page page = read_page(folder / name);
    CHECK((page.grey == mask));
    if (name.back() != 'm') CHECK((page.resolution == Resolution{300, 200}));
    write_grey(folder / name, grey, {});
    CHECK((read_page(folder / name).grey == grey));
  }
}

TEST_CASE("every EXIF orientation comes out upright") {
  const test::Scratch folder;
  ColourImage stored(16, 32, {255, 255, 255});
  for (Index i = 0; i < 64; ++i) stored(i / 8, i % 8) = {0, 0, 0};
  write_jpeg(folder / "a.jpg", stored, {}, 95);
  const std::string jpeg = read_file(folder / "a.jpg");
  // Where the stored image's first pixel belongs: whether at the right, and whether at the bottom.
  const std::array<std::array<bool, 2>, 8> corners{{{false, false},
                                                    {true, false},
                                                    {true, true},
                                                    {false, true},
                                                    {false, false},
                                                    {true, false},
                                                    {true, true},
                                                    {false, true}}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const GreyImage page = decode_page(with_orientation(jpeg, orientation)).grey;
    const auto [right, bottom] = corners.at(orientation - 1);
    CAPTURE(orientation);
    CHECK_EQ(page.columns(), orientation < 5 ? 32 : 16);
    CHECK_LT(page(bottom ? page.rows() - 1 : 0, right ? page.columns() - 1 : 0), 50);
  }
}

TEST_CASE("an image past the limit is refused from its header") {
  check_mentions(error_of([] { decode_page("P5\n30000 30000\n255\n" + std::string(99, 'x')); }),
                 "limit of 400 megapixels");
}

TEST_CASE("pages find their truth by name") {
  const test::Scratch folder;
  for (const char* name : {"a.png", "A_GT.tif", "b.png", "b_gt.png"})
    write_mask(folder / name, GreyImage(2, 2), {});
  const std::vector<ImagePair> pairs = pair_images(folder.path(), folder.path());
  REQUIRE_EQ(pairs.size(), 2);
  CHECK_EQ(pairs[0].truth, folder / "A_GT.tif");
  remove(folder / "b_gt.png");
  check_mentions(error_of([&] { pair_images(folder.path(), folder.path()); }),
                 "no image named b_gt");
}

TEST_CASE("files as scanners save them give the same page [data]") {
  const GreyImage plain = variant("phototest.tif");
  CHECK_GT(extract::score(variant("made-phototest-exif6.jpg"), plain).f_measure, 99);
  CHECK_GT(extract::score(variant("made-phototest-text-in-alpha.png"), plain).f_measure, 99);
  CHECK((variant("test16.png") == variant("test16.tif")));
  for (const char* name : {"baiona_cmyk.jpg", "baiona_colormapped.png", "baiona_alpha.png"}) {
    INFO(std::string(name));
    CHECK_GT(extract::score(variant(name), variant("baiona_gray.png")).f_measure, 80);
  }
  check_mentions(error_of([] { variant("made-multipage-g4.tif"); }), "3 pages");
  for (const char* name : {"made-multipage-g4.tif", "made-multipage-mixed.tif", "gray-alpha.tif",
                           "invertedtext.tif"}) {
    const auto document = Document::open(test::data_folder() / "variants" / name);
    for (Index page = 0; page < document->pages(); ++page) {
      CHECK_EQ(document->read(page, Colours::dropped).grey.size(), document->pixels()[page]);
    }
  }
}

}  // namespace texelnet::io
