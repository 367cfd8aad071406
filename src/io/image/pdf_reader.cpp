// A page that is one plain image is decoded from the PDF's own bytes. Any other is drawn by
// poppler's pdftoppm.

#include <fmt/format.h>

#include <cmath>

#include "core/error.h"
#include "core/strings.h"
#include "io/image/document.h"
#include "io/pdf/source.h"
#include "io/process/process.h"

namespace texelnet::io {
namespace {

Index pixels_in(double points, double dpi) {
  return std::lround(std::clamp(points / pdf::points_per_inch * dpi, 1.0, 1e9));
}

/// A PDF viewer ignores EXIF, so its orientation must not turn the image.
std::string plain_jpeg(std::string jpeg) {
  if (!jpeg.starts_with("\xFF\xD8")) throw Error("its JPEG image is damaged from the start");
  const auto byte = [&](std::size_t i) { return std::size_t{std::uint8_t(jpeg[i])}; };
  constexpr std::size_t exif = 0xE1, start_of_scan = 0xDA;
  for (std::size_t at = 2;
       at + 4 < jpeg.size() && byte(at) == 0xFF && byte(at + 1) != start_of_scan;
       at += 2 + byte(at + 2) * 256 + byte(at + 3)) {
    if (byte(at + 1) == exif) jpeg[at + 1] = '\xFE';  // It becomes a comment.
  }
  return jpeg;
}

/// The least that makes a TIFF of one strip of CCITT group 4, in little-endian order.
std::string g4_header(const pdf::Image& image) {
  constexpr Index tags = 8, header_size = 14 + 12 * tags, long_type = 4;
  const std::array<std::array<Index, 2>, tags> entries{{
      {256, image.width},
      {257, image.height},
      {258, 1},  // bits a sample
      {259, 4},  // compression
      {262, 0},  // white is zero
      {273, header_size},
      {278, image.height},
      {279, std::ssize(image.bytes)},
  }};
  std::string header("II*\0", 4);
  const auto put = [&](Index value, int bytes) {
    for (int i = 0; i < bytes; ++i) header += char(value >> 8 * i);
  };
  put(8, 4);
  put(tags, 2);
  for (const auto& [tag, value] : entries) {
    put(tag, 2);
    put(long_type, 2);
    put(1, 4);
    put(value, 4);
  }
  put(0, 4);
  return header;
}

template <class Pixel>
void stand_like_page(Matrix<Pixel>& image, const pdf::EmbeddedScan& scan) {
  if (scan.transposed) image = transposed(image.view());
  if (scan.mirrored_y) std::ranges::reverse(image.values());
  if (scan.mirrored_x == scan.mirrored_y) return;
  for (Index y = 0; y < image.rows(); ++y) std::ranges::reverse(image.row(y));
}

Page decode_embedded(pdf::EmbeddedScan scan, Colours colours) {
  pdf::Image& image = scan.image;
  require_within_limit(image.width, image.height);
  if (image.coding == pdf::Image::Coding::jpeg) {
    image.bytes = plain_jpeg(std::move(image.bytes));
  } else if (image.coding == pdf::Image::Coding::g4) {
    image.bytes.insert(0, g4_header(image));
  } else if (image.bits == 1) {
    image.bytes.insert(0, fmt::format("P4 {} {}\n", image.width, image.height));
    scan.inverted = !scan.inverted;  // A set bit is white in PDF, and black in PBM.
  } else {
    image.bytes.insert(
        0, fmt::format("P{} {} {} 255\n", image.channels == 3 ? 6 : 5, image.width, image.height));
  }
  Page page = decode_page(image.bytes, colours);
  if (page.grey.columns() != image.width || page.grey.rows() != image.height)
    throw Error("its image has another size than the PDF says");
  if (scan.inverted) {
    for (std::uint8_t& tone : page.grey.values()) tone = 255 - tone;
  }
  stand_like_page(page.grey, scan);
  stand_like_page(page.colour, scan);
  return page;
}

/// Poppler draws what it can of a damaged page, and succeeds. A font that it replaces and bytes
/// that it skips lose nothing.
void require_no_complaint(const std::string& messages) {
  for (const std::string_view message : split(messages, "\n")) {
    const auto mentions = [text = lower_case(message)](const char* word) {
      return text.find(word) != std::string::npos;
    };
    if (mentions("error") && !mentions("font") && !mentions("extraneous"))
      throw Error("the page is damaged; poppler says " + excerpt(message));
  }
}

/// What a program of poppler's prints, given a PDF on its standard input.
std::string run_poppler(std::vector<std::string> arguments, std::string_view file) {
  Process program(std::move(arguments), "reading this PDF needs the package poppler-utils");
  program.write(file);
  program.end_input();
  std::string output = program.read_all();
  if (!program.finish()) throw Error(program.failure());
  require_no_complaint(program.errors());
  return output;
}

Page render_single(const pdf::SinglePage& single, double dpi, Colours colours) {
  for (const std::string& jpeg : single.jpegs) decode_page(plain_jpeg(jpeg));
  // At exactly its own resolution, poppler stretches a scan by one pixel, which blurs it.
  std::vector<std::string> arguments{"pdftoppm", "-cropbox", "-r",
                                     fmt::format("{:.6f}", dpi * single.scale * (1 - 2e-5))};
  if (colours == Colours::dropped) arguments.emplace_back("-gray");
  arguments.emplace_back("-");
  return decode_page(run_poppler(std::move(arguments), single.file), colours);
}

class PdfDocument final : public Document {
 public:
  PdfDocument(const Path& path, int dpi) : source_(path), dpi_(dpi) {
    for (const pdf::PageFacts& facts : source_.pages()) {
      add_page(pixels_in(facts.page.width, dpi_of(facts.page)) *
               pixels_in(facts.page.height, dpi_of(facts.page)));
    }
  }

  Page read(Index page, Colours colours) const override {
    return read_extent(page, pdf::Extent::page, colours);
  }

  Page read_scan(Index page, Colours colours) const override {
    return read_extent(page, pdf::Extent::scan, colours);
  }

  std::string read_text(Index page) const override {
    return valid_utf8(run_poppler({"pdftotext", "-nopgbrk", "-", "-"},
                                  source_.single_page(page, pdf::Extent::page).file));
  }

  const pdf::Source* pdf() const override { return &source_; }

 private:
  double dpi_of(const pdf::Area& area) const { return dpi_ > 0 ? dpi_ : area.dpi; }

  Page read_extent(Index number, pdf::Extent extent, Colours colours) const {
    const pdf::PageFacts& facts = source_.pages()[number];
    if (!facts.damage.empty()) throw Error(facts.damage);
    const pdf::Area& area = facts.area(extent);
    const double dpi = dpi_of(area);
    require_within_limit(pixels_in(area.width, dpi), pixels_in(area.height, dpi));
    std::optional<pdf::EmbeddedScan> scan;
    if (std::abs(dpi - area.dpi) < 0.01) scan = source_.embedded_scan(number, extent);
    Page page = scan ? decode_embedded(std::move(*scan), colours)
                     : render_single(source_.single_page(number, extent), dpi, colours);
    page.resolution = {int(std::lround(dpi)), int(std::lround(dpi))};
    return page;
  }

  pdf::Source source_;
  int dpi_;
};

}  // namespace

std::unique_ptr<Document> open_pdf(const Path& path, int dpi) {
  return std::make_unique<PdfDocument>(path, dpi);
}

}  // namespace texelnet::io
