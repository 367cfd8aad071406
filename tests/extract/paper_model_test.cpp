#include "extract/extractor.h"
#include "extract/score.h"
#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/model/model_file.h"
#include "mlp/cpu_backend.h"
#include "support/files.h"
#include "support/networks.h"
#include "support/prima.h"

namespace texelnet::extract {
namespace {

GreyImage mask_of(const GreyImage& page) {
  const auto backend = mlp::make_cpu_backend();
  return Extractor(*backend, io::read_image_model("paper")).extract({page}).mask;
}

}  // namespace

TEST_CASE("paper is the network of Jung and Oh") {
  const mlp::ImageModel model = io::read_image_model("paper");
  CHECK_EQ(model.network().shape(), "41-30-1");
  CHECK_EQ(model.network().activations(), "sigmoid,sigmoid");
  CHECK((model.taps() == mlp::star_taps(5)));
}

TEST_CASE("paper finds the text of the bundled page, whose fonts and photographs it never saw") {
  const GreyImage truth = io::read_page(test::source_folder() / "assets/page_gt.png").grey;
  CHECK_GE(score(mask_of(io::decode_page(io::bundled_page()).grey), truth).f_measure, 85);
}

TEST_CASE("paper leaves blank and noisy paper white") {
  GreyImage page(200, 200);
  Random random(1);
  std::ranges::generate(page.values(), [&] { return std::uint8_t(230 + 3 * random.normal()); });
  for (const GreyImage& blank : {page, GreyImage(200, 200, 255), GreyImage(200, 200, 0)}) {
    CHECK((mask_of(blank) == GreyImage(200, 200, 255)));
  }
}

TEST_CASE("paper marks a magazine's text and leaves its photograph [data]") {
  const test::Prima prima(2);
  const GreyImage mask = mask_of(prima.page);
  const double strokes = prima.marked_share(mask, "<TextRegion[^>]*textColour=\"black\"", 0, 127);
  const double photograph = prima.marked_share(mask, "<ImageRegion");
  MESSAGE("marked: ", 100 * strokes, "% of the strokes, ", 100 * photograph, "% of the photograph");
  CHECK_GE(strokes, 0.9);
  CHECK_LE(photograph, 0.1);
}

}  // namespace texelnet::extract
