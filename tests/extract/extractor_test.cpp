#include "extract/extractor.h"

#include "io/file/bundled.h"
#include "support/networks.h"

namespace texelnet::extract {
namespace {

TEST_CASE_TEMPLATE("a grey page is extracted as its copy in RGB is", P, test::GlCompute,
                   test::CudaFp16, TRAINING_PATHS) {
  io::Page page{{45, 61}};
  const GreyImage whole = io::decode_page(io::bundled_page()).grey;
  copy(whole.view().block({300, 400, 61, 45}), page.grey.view());
  const auto backend = P::open();
  Extractor extractor(*backend, read_page_model("ink"));
  const Extraction from_grey = extractor.extract(page);
  page.colour = io::coloured(page.grey);
  const Extraction from_colour = extractor.extract(page, true);

  CHECK_GT(std::ranges::count(from_grey.mask.values(), mlp::text_tone), 50);
  CHECK((from_grey.mask == from_colour.mask));
  for (Index i = 0; i < page.grey.size(); ++i) {
    REQUIRE_EQ(from_grey.mask.values()[i] == mlp::text_tone,
               from_colour.probability.values()[i] > 0.5F);
  }
  REQUIRE_EQ(from_grey.pictures.size(), 6 * 8);
  for (Index i = 0; i < from_grey.pictures.size(); ++i) {
    CHECK_LE(std::abs(from_grey.pictures.values()[i] - from_colour.pictures.values()[i]),
             1.0F / 255);
  }
}

}  // namespace
}  // namespace texelnet::extract
