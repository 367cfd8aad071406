// Writes generated scans as NNNN.jpg, each with its truth as NNNN_gt.png. The recipes for the
// bundled models use it.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "corpus.h"
#include "io/image/image.h"
#include "pages/wear.h"

namespace texelnet {
namespace {

/// NNNN.txt has the words, and NNNN.zones the sums of `pages::Zone`s, as a PGM.
void write_notes(const std::string& stem, const std::u32string& words, const GreyImage& zones) {
  std::wofstream file;
  file.imbue(std::locale("C.UTF-8"));
  file.open(stem + ".txt");
  file << std::wstring(words.begin(), words.end());
  io::write_file(stem + ".zones", fmt::format("P5 {} {} 255\n", zones.columns(), zones.rows()) +
                                      std::string(zones.values().begin(), zones.values().end()));
}

int run(int argc, char** argv) {
  CorpusFiles files;
  std::string folder;
  int first = 0;
  int count = 1;
  int radius = 3;
  int dpi = 150;
  bool mirror = true;
  bool worn = false;
  bool notes = false;
  pages::Style style;
  CLI::App app("Generate scanned pages with their truth");
  files.declare(app);
  app.add_option("-o,--output", folder)->required();
  app.add_option("--first", first, "The first page's number, which is its seed");
  app.add_option("--count", count);
  app.add_option("--grow", radius, "Pixels that the truth reaches past the strokes");
  app.add_option("--dpi", dpi, "Scales the page and its type");
  app.add_option("--least-type", style.least_size, "The body's em, in pixels at 150 dpi");
  app.add_option("--most-type", style.most_size);
  app.add_flag("!--no-mirror", mirror, "Only crop the photographs");
  app.add_flag("--magazine", style.magazine, "Banners, dark pages and large photographs too");
  app.add_flag("--plain", style.plain, "Only paragraphs, well scanned");
  app.add_flag("--worn", worn, "Add stains, shadows and ink from the other side");
  app.add_flag("--notes", notes, "Also write each page's words and zones");
  CLI11_PARSE(app, argc, argv);

  pages::Corpus corpus = files.read();
  corpus.mirror_photographs = mirror;
  style.least_size *= float(dpi) / 150;
  style.most_size *= float(dpi) / 150;
  std::filesystem::create_directories(folder);
  for (int number = first; number < first + count; ++number) {
    pages::GeneratedPage page =
        pages::generate_page(corpus, glm::ivec2(1152, 1546) * dpi / 150, number, style);
    if (worn) {
      pages::LabelledPage known = pages::LabelledPage::of(page);
      Random random(number, 1);
      pages::wear(known, page.strokes, random);
      std::ranges::transform(known.grey.values(), page.scan.values().begin(),
                             [](std::uint8_t tone) {
                               return Rgb{tone, tone, tone};
                             });
      page.strokes = known.strokes;
      page.zones = known.zones;
    }
    const std::string stem = fmt::format("{}/{:04}", folder, number);
    io::write_jpeg(stem + ".jpg", page.scan, {dpi, dpi}, page.jpeg_quality);
    io::write_mask(stem + "_gt.png", pages::grow(page.strokes, radius), {dpi, dpi});
    if (notes) write_notes(stem, page.words, page.zones);
  }
  return 0;
}

}  // namespace
}  // namespace texelnet

int main(int argc, char** argv) {
  try {
    return texelnet::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "make-pages: %s\n", error.what());
    return 1;
  }
}
