// Through the programs of poppler-utils: pdfinfo for the pages, pdfimages for the resolution of
// their scans, and pdftoppm for their pixels.

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/strings.h"
#include "io/image/document.h"
#include "io/process/process.h"

namespace texelnet::io {
namespace {

constexpr int default_dpi = 300;
constexpr double points_an_inch = 72;

std::string output_of(std::vector<std::string> arguments) {
  Process program(std::move(arguments), "reading PDF needs the package poppler-utils");
  std::string bytes = program.read_all();
  if (!program.finish()) throw Error("the PDF is cut off, damaged, or locked by a password");
  return bytes;
}

class PdfDocument final : public Document {
 public:
  PdfDocument(const Path& path, int dpi) : path_(absolute(path)) {
    const std::string info = output_of({"pdfinfo", "-f", "1", "-l", "1000000", path_});
    // A title may hold any lines, so only those after the last count of pages are believed.
    for (const std::string_view text :
         split(std::string_view(info).substr(info.rfind("\nPages:") + 1), "\n")) {
      Sheet sheet{.dpi = double(dpi)};
      if (std::sscanf(std::string(text).c_str(), "Page %*d size: %lf x %lf", &sheet.width,
                      &sheet.height) == 2) {
        sheets_.push_back(sheet);
      }
    }
    if (sheets_.empty()) throw Error("the PDF has no pages");
    if (dpi == 0) find_scans();
    for (Sheet& sheet : sheets_) {
      if (sheet.dpi == 0) sheet.dpi = default_dpi;
      add_page(sheet.pixels(sheet.width) * sheet.pixels(sheet.height));
    }
  }

  Page read(Index page, Colours colours) const override {
    const Sheet& sheet = sheets_[page];
    require_within_limit(sheet.pixels(sheet.width), sheet.pixels(sheet.height));
    const std::string number = std::to_string(page + 1);
    // At exactly its own resolution, poppler stretches a scan by one pixel, which blurs it.
    const std::string dpi = fmt::format("{:.5f}", sheet.dpi * (1 - 2e-5));
    std::vector<std::string> arguments{"pdftoppm", "-cropbox", "-f", number,
                                       "-l",       number,     "-r", dpi};
    if (colours == Colours::dropped) arguments.emplace_back("-gray");
    arguments.push_back(path_);
    Page result = decode_page(output_of(std::move(arguments)), colours);
    result.resolution = {int(std::lround(sheet.dpi)), int(std::lround(sheet.dpi))};
    return result;
  }

 private:
  struct Sheet {
    double width = 0, height = 0;  ///< in points
    double dpi = 0;

    Index pixels(double points) const {
      return std::lround(std::clamp(points / points_an_inch * dpi, 1.0, 1e9));
    }
  };

  /// A page gets the finest resolution of the images that cover a quarter of it.
  void find_scans() {
    const std::string list = output_of({"pdfimages", "-list", path_});
    for (const std::string_view text : split(list, "\n")) {
      std::vector<std::string_view> words = split(text, " ");
      std::erase(words, "");
      if (words.size() < 15) continue;
      const auto number = [&](std::size_t i) { return std::atof(std::string(words[i]).c_str()); };
      const double across = number(words.size() - 4);
      const double down = number(words.size() - 3);
      if (number(0) < 1 || number(0) > double(sheets_.size()) || across <= 0 || down <= 0) continue;
      Sheet& sheet = sheets_[std::size_t(number(0)) - 1];
      const double area = number(3) / across * number(4) / down * points_an_inch * points_an_inch;
      if (4 * area < sheet.width * sheet.height) continue;
      // The list rounds; a scan that fills its page tells the exact figure.
      const double listed = std::max(across, down);
      const double exact =
          points_an_inch *
          std::min(std::max(number(3), number(4)) / std::max(sheet.width, sheet.height),
                   std::min(number(3), number(4)) / std::min(sheet.width, sheet.height));
      sheet.dpi = std::max(sheet.dpi, std::min(std::abs(exact - listed) < 1 ? exact : listed, 1e4));
    }
  }

  std::string path_;
  std::vector<Sheet> sheets_;
};

}  // namespace

std::unique_ptr<Document> open_pdf(const Path& path, int dpi) {
  return std::make_unique<PdfDocument>(path, dpi);
}

}  // namespace texelnet::io
