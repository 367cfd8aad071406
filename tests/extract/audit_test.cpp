#include "extract/components.h"
#include "extract/pipeline.h"
#include "mlp/cpu_backend.h"
#include "support/ink_pages.h"

namespace texelnet::extract {
namespace {

std::vector<io::Path> real_pages() {
  std::vector<io::Path> pages;
  for (const char* folder : {"dibco/test", "receipts", "books"}) {
    for (const io::Path& file : std::filesystem::directory_iterator(test::data_folder() / folder)) {
      const bool is_image = file.extension() == ".png" || file.extension() == ".jpg";
      if (is_image && !file.stem().string().ends_with("_gt")) pages.push_back(file);
    }
  }
  return pages;
}

/// The line of median length, among those that are longer than a short word.
Rect typical_line(std::span<const TextRegion> regions) {
  std::vector<Rect> lines;
  for (const TextRegion& region : regions) {
    std::ranges::copy_if(region.lines, std::back_inserter(lines),
                         [](const Rect& line) { return line.width > 3 * line.height; });
  }
  REQUIRE_FALSE(lines.empty());
  std::ranges::stable_sort(lines, {}, &Rect::width);
  return lines[lines.size() / 2];
}

}  // namespace

TEST_CASE("the audit flags nine in ten pages that lost a line, and few whole ones [data]") {
  const auto backend = mlp::make_cpu_backend();
  Extractor extractor(*backend, read_page_model("ink"));
  const std::vector<io::Path> pages = real_pages();
  Index flagged_whole = 0;
  Index flagged_damaged = 0;
  for (const io::Path& path : pages) {
    const io::Page scan = io::read_page(path, io::Colours::kept);
    Extraction found = extractor.extract(scan);
    const RunNetwork network = [&](const io::Page& page, bool /*keep_probability*/) {
      return page.grey.size() == scan.grey.size() ? found : extractor.extract(page);
    };
    const PageResult whole = process_page(scan, network, {.regions = true});
    flagged_whole += Index(!whole.warnings.empty());

    const Rect line = typical_line(whole.regions);
    fill_box(found.mask, line, mlp::ground_tone);
    const auto names_the_line = [&](const Warning& warning) {
      return std::ranges::any_of(warning.places,
                                 [&](const Rect& place) { return share_inside(place, line) > 0; });
    };
    flagged_damaged +=
        Index(std::ranges::any_of(process_page(scan, network, {}).warnings, names_the_line));
  }
  MESSAGE("Of ", pages.size(), " pages, ", flagged_damaged, " are flagged with a line lost, and ",
          flagged_whole, " whole.");
  CHECK_GE(10 * flagged_damaged, 9 * std::ssize(pages));
  CHECK_LE(20 * flagged_whole, std::ssize(pages));
}

}  // namespace texelnet::extract
