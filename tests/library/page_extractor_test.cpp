#include <texelnet/page_extractor.h>

#include <future>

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
