#include "extract/clean_report.h"

#include <fmt/core.h>

#include <map>

#include "clean/colour_grid.h"
#include "core/strings.h"

namespace texelnet::extract {
namespace {

constexpr Index report_side = 1200;  ///< the most pixels along a page's longer side
constexpr int report_quality = 55, report_dpi = 150;

constexpr std::string_view report_head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>texelnet clean</title>
<style>
body { font: 16px/1.4 sans-serif; max-width: 90em; margin: 2em auto; padding: 0 1em; }
section { border-top: 1px solid #bbb; margin-top: 2em; }
section div { display: grid; grid-template-columns: 1fr 1fr; gap: 1em; align-items: start; }
h2 { font-size: 1.1em; } img { max-width: 100%; outline: 1px solid #888; }
.check { color: #b00020; }
</style>
)";

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    unsigned group = 0;
    for (std::size_t k = i; k < i + 3; ++k)
      group = group << 8U | (k < bytes.size() ? std::uint8_t(bytes[k]) : 0U);
    for (std::size_t k = 0; k < 4; ++k)
      text += i + k <= bytes.size() ? digits[group >> (18 - 6 * k) & 63U] : '=';
  }
  return text;
}

/// Keeps the file open that the last page came from.
class Thumbnails {
 public:
  std::string image(const io::Path& path, Index number, std::string_view label) try {
    if (path != path_) document_ = io::Document::open(path, report_dpi);
    path_ = path;
    const io::Page page = document_->read(number, io::Colours::kept);
    const Index side = divide_up(std::max(page.grey.rows(), page.grey.columns()), report_side);
    const io::Page small = clean::to_page(clean::means(page, clean::whole(page.grey), side), page);
    return fmt::format(R"(<img alt="{}" src="data:image/jpeg;base64,{}">)", label,
                       base64(io::encode_jpeg(small, report_quality, true)));
  } catch (const Error& error) {
    return fmt::format(R"(<p class="check">It cannot be shown: {}</p>)", xml_text(error.what()));
  }

 private:
  io::Path path_;
  std::unique_ptr<io::Document> document_;
};

std::string describe_changes(const CleanedPage& page) {
  if (page.result == PageChanges::Result::dropped) return "Dropped.";
  std::string text =
      page.result == PageChanges::Result::kept ? "Its contents are kept as they were. " : "";
  if (page.corners) text += "The sheet is cropped and flattened. ";
  if (page.turned != 0) text += fmt::format("Turned by {}°. ", page.turned);
  if (page.skew != 0) text += fmt::format("Deskewed by {:.1f}°. ", page.skew);
  return text + fmt::format("{} words recognised; {} kB of images; page {} of {}.", page.words,
                            divide_up(page.bytes, 1000), page.output_page + 1,
                            xml_text(page.output.string()));
}

std::string warning_paragraph(std::string_view message) {
  return fmt::format("<p class=\"check\">{}</p>\n", xml_text(message));
}

}  // namespace

void write_html_report(const io::Path& path, const CleanReport& report) {
  std::map<std::pair<io::Path, Index>, std::string> warnings;
  for (const PageToCheck& page : report.pages_to_check) {
    for (const Warning& warning : page.warnings) {
      warnings[{page.input, page.page}] +=
          warning_paragraph("Check this page: " + warning.message + ".");
    }
  }
  std::vector<CleanedPage> pages = report.page_results;
  std::ranges::stable_partition(pages, [&](const CleanedPage& page) {
    return warnings.contains({page.input, page.page});
  });

  const io::PendingFile file(path);
  file.append(report_head);
  file.append(
      fmt::format("<h1>Pages: {}. To check: {}. Failed: {}.</h1>\n<p>Each page is shown before "
                  "(left) and after (right).</p>\n",
                  pages.size(), report.pages_to_check.size(), report.failures.size()));
  for (const std::string& failure : report.failures) file.append(warning_paragraph(failure));
  Thumbnails before;
  Thumbnails after;
  for (const CleanedPage& page : pages) {
    const bool is_dropped = page.result == PageChanges::Result::dropped;
    file.append(
        fmt::format("<section><h2>{}, page {}</h2>\n{}<p>{}</p>\n<div>{}{}</div></section>\n",
                    xml_text(page.input.string()), page.page + 1, warnings[{page.input, page.page}],
                    describe_changes(page), before.image(page.input, page.page, "before"),
                    is_dropped ? "" : after.image(page.output, page.output_page, "after")));
  }
  file.append("</html>\n");
  file.commit();
}

}  // namespace texelnet::extract
