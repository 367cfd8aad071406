#include <texelnet/page_extractor.h>

#include <future>

#include "io/file/bundled.h"
#include "io/image/image.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet {

TEST_CASE_TEMPLATE("the library's extractor gives the program's mask, on any thread", P,
                   test::GlCompute, TRAINING_PATHS) {
  const test::Scratch folder;
  io::write_grey(folder / "page.png", test::make_noise(90, 70), {200, 300});
  const std::string& backend = P::request().name;
  REQUIRE_EQ(
      test::run_program(folder, "extract page.png -o wanted.png -m paper -b " + backend).status, 0);

  const PageExtractor extractor("paper", backend);
  CHECK_EQ(extractor.backend(), backend);
  const Page page = read_page(folder / "page.png");
  std::future<Page> other = std::async(std::launch::async, [&] { return extractor.extract(page); });
  write_mask(folder / "mask.png", extractor.extract(page));
  CHECK((io::read_file(folder / "mask.png") == io::read_file(folder / "wanted.png")));
  CHECK((other.get().pixels == read_page(folder / "wanted.png").pixels));
}

TEST_CASE("the library finds the regions and pictures that the program writes, and makes books") {
  const test::Scratch folder;
  ColourImage scan(400, 420);
  const io::Page bundled = io::decode_page(io::bundled_page(), io::Colours::kept);
  copy(bundled.colour.view().block({40, 110, 420, 400}), scan.view());
  io::write_colour(folder / "page.png", scan);
  const auto run = [&](const std::string& more) {
    test::run_program(folder, "extract page.png -b cpu --json " + more).json();
  };
  run("-o mask.png --regions r.json");
  run("-o grey.png --grey");
  const auto wanted = nlohmann::json::parse(io::read_file(folder / "r.json"));

  const PageExtractor extractor("ink", "cpu");
  const ProcessedPage page = extractor.process(read_colour_page(folder / "page.png"));
  const auto object = [](const PageBox& box) {
    return nlohmann::json{{"x", box.x}, {"y", box.y}, {"width", box.width}, {"height", box.height}};
  };
  nlohmann::json regions;
  for (const PageRegion& region : page.regions) {
    regions.push_back(object(region.box));
    regions.back()["polygon"] = region.polygon;
    for (const PageBox& line : region.lines) regions.back()["lines"].push_back(object(line));
  }
  CHECK_EQ(regions, wanted.at("regions"));
  REQUIRE_EQ(page.pictures.size(), 1);
  CHECK_EQ(object(page.pictures[0]), wanted.at("pictures").at(0));
  CHECK((page.mask.pixels == read_page(folder / "mask.png").pixels));
  CHECK((page.grey.pixels == read_page(folder / "grey.png").pixels));

  const BookReport report = extractor.extract_files(
      {folder / "page.png", folder.write("bad.png", "no image at all")}, folder / "book.tif");
  CHECK_EQ(report.pages, 1);
  REQUIRE_EQ(report.failures.size(), 1);
  test::check_mentions(report.failures[0], "bad.png");
  CHECK((page.mask.pixels == read_page(folder / "book.tif").pixels));
}

TEST_CASE("the library's extractor names what is wrong") {
  const auto check = [](const std::function<void()>& work, std::string_view part) {
    try {
      work();
      FAIL("nothing was thrown");
    } catch (const std::runtime_error& error) {
      test::check_mentions(error.what(), part);
    }
  };
  check([] { PageExtractor("paper", "abacus"); }, "abacus");
  check([] { PageExtractor("absent.safetensors"); }, "absent.safetensors");
  check([] { PageExtractor("paper", "cpu").extract({3, 2, {1, 2, 3}}); }, "width * height");
}

}  // namespace texelnet
