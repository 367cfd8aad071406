#include "extract/components.h"
#include "extract/pipeline.h"
#include "support/ink_pages.h"

namespace texelnet::extract {
namespace {

/// A sky that runs from nearly black to a midtone, over a redaction bar.
struct SkyPage {
  static constexpr Rect sky{64, 64, 832, 640}, corner{64, 64, 200, 160}, bar{64, 768, 400, 64};

  io::Page scan{{896, 960, 240}};
  GreyImage mask{896, 960, 255};
  bool takes_any_size = true;
  int runs = 0;

  SkyPage() {
    for (Index y = 0; y < sky.height; ++y)
      fill_box(scan.grey, {sky.x, sky.y + y, sky.width, 1}, std::uint8_t(20 + y / 5));
    fill_box(scan.grey, bar, 20);
    fill_box(mask, bar, 0);
  }

  /// At full size, the network gives `mask` and sees a part of the sky. In the overview it sees all
  /// of it, and marks the box `marked` of the full page.
  PageResult process(const Rect& marked, bool guard = true) {
    const RunNetwork network = [&](const io::Page& page, bool keep) {
      Extraction found = network_giving(mask)(page, keep);
      found.takes_any_size = takes_any_size;
      if (++runs == 1) {
        for (Index y = 60; y < 80; ++y) std::fill_n(&found.pictures(y, 20), 60, 1.0F);
        return found;
      }
      fill_box(found.mask, {marked.x / 4, marked.y / 4, marked.width / 4, marked.height / 4}, 0);
      for (Index y = sky.y / 32; y < (sky.y + sky.height) / 32; ++y)
        std::fill_n(&found.pictures(y, sky.x / 32), sky.width / 32, 1.0F);
      return found;
    };
    runs = 0;
    return process_page(scan, network, {.guard = guard});
  }
};

}  // namespace

TEST_CASE("a marked corner of a large photograph is cleared, and the whole photograph is found") {
  SkyPage page;
  fill_box(page.mask, SkyPage::corner, 0);
  const PageResult result = page.process(SkyPage::bar);
  CHECK_EQ(black_share(result.mask, SkyPage::sky), 0);
  CHECK_EQ(black_share(result.mask, SkyPage::bar), 1);
  CHECK(result.warnings.empty());
  REQUIRE_EQ(result.pictures.size(), 1);
  CHECK_EQ(share_inside(SkyPage::sky, result.pictures[0]), 1);
  CHECK_EQ(share_inside(result.pictures[0], SkyPage::sky), 1);

  CHECK((page.process(SkyPage::bar, false).mask == page.mask));
  CHECK_EQ(black_share(page.process(SkyPage::corner).mask, SkyPage::corner), 1);
}

TEST_CASE("a shape with an edge all round stays, in a picture too, whatever the overview says") {
  SkyPage page;
  constexpr Rect letter{400, 200, 48, 200};
  fill_box(page.scan.grey, letter, 250);
  fill_box(page.mask, letter, 0);
  CHECK((page.process({}).mask == page.mask));
  CHECK_EQ(page.runs, 2);
}

TEST_CASE("a model that takes only some sizes gets no overview, and ink is not such a model") {
  SkyPage page;
  page.takes_any_size = false;
  CHECK_EQ(black_share(page.process({}).mask, SkyPage::bar), 1);
  CHECK_EQ(page.runs, 1);
  CHECK(read_page_model("ink").takes_any_size());
}

TEST_CASE("a page of plain print needs no overview") {
  const FormPage form;
  io::Page scan{{400, form.scan.grey.columns()}};
  copy(form.scan.grey.view().row_range(0, 400), scan.grey.view());
  int runs = 0;
  const RunNetwork network = [&](const io::Page& page, bool keep) {
    ++runs;
    return network_giving(thresholded(scan.grey))(page, keep);
  };
  CHECK_GT(score(process_page(scan, network, {}).mask, thresholded(scan.grey)).recall, 99);
  CHECK_EQ(runs, 1);
}

}  // namespace texelnet::extract
