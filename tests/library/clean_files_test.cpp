#include "io/file/bundled.h"
#include "io/image/image.h"
#include "support/program.h"
#include "texelnet/page_extractor.h"

TEST_CASE("the library cleans files as the program does") {
  using namespace texelnet;
  const test::Scratch folder;
  const GreyImage page = io::decode_page(io::bundled_page()).grey;
  io::write_grey(folder / "scan.png", page.view().block({430, 150, 300, 200}), {150, 150});
  test::run_program(folder,
                    "clean scan.png -o wanted.pdf -b cpu --mode grey --no-ocr --no-turn --json")
      .json();
  const CleanReport report =
      PageExtractor("ink", "cpu")
          .clean_files({folder / "scan.png"}, folder / "page.pdf",
                       {.mode = CleanOptions::Mode::grey, .ocr = false, .turn = false});
  REQUIRE_EQ(report.page_results.size(), 1);
  CHECK_EQ(report.page_results[0].result, "cleaned");
  CHECK((io::read_file(folder / "page.pdf") == io::read_file(folder / "wanted.pdf")));
}
