// Writes generated scans as NNNN.jpg, each with its truth as NNNN_gt.png. tools/train-paper uses
// it.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <fstream>

#include "core/error.h"
#include "io/image.h"
#include "text/pages/generator.h"

namespace texelnet {
namespace {

std::vector<std::u32string> read_words(const io::Path& path) {
  std::wifstream file;
  file.imbue(std::locale("C.UTF-8"));
  file.open(path);
  std::vector<std::u32string> words;
  for (std::wstring word; file >> word;) words.emplace_back(word.begin(), word.end());
  if (words.empty()) throw FileError(path, "holds no words in UTF-8");
  return words;
}

/// Halves a photograph until it is no sharper than print needs.
ColourImage reduced(ColourImage image) {
  while (std::max(image.rows(), image.columns()) > 1600) {
    ColourImage half(image.rows() / 2, image.columns() / 2);
    for (Index i = 0; i < 3 * half.size(); ++i) {
      const Index y = i / 3 / half.columns();
      const Index x = i / 3 % half.columns();
      const auto at = [&](Index dx, Index dy) { return image(2 * y + dy, 2 * x + dx)[i % 3]; };
      half(y, x)[i % 3] = std::uint8_t((at(0, 0) + at(1, 0) + at(0, 1) + at(1, 1) + 2) / 4);
    }
    image = std::move(half);
  }
  return image;
}

int run(int argc, char** argv) {
  std::vector<std::string> fonts;
  std::vector<std::string> texts;
  std::vector<std::string> photographs;
  std::string folder;
  int first = 0;
  int count = 1;
  int radius = 3;
  CLI::App app("Generate scanned pages with their truth");
  app.add_option("--fonts", fonts)->required();
  app.add_option("--texts", texts, "UTF-8, one script in each")->required();
  app.add_option("--photographs", photographs)->required();
  app.add_option("-o,--output", folder)->required();
  app.add_option("--first", first, "The first page's number, which is its seed");
  app.add_option("--count", count);
  app.add_option("--grow", radius, "Pixels that the truth reaches past the strokes");
  text::Corpus corpus;
  app.add_flag("!--no-mirror", corpus.mirror_photographs, "Only crop the photographs");
  CLI11_PARSE(app, argc, argv);

  for (const std::string& font : fonts) corpus.fonts.emplace_back(font);
  for (const std::string& text : texts) corpus.texts.push_back(read_words(text));
  for (const std::string& file : photographs)
    corpus.photographs.push_back(reduced(io::read_colour(file)));

  std::filesystem::create_directories(folder);
  constexpr io::Resolution resolution{150, 150};
  for (int number = first; number < first + count; ++number) {
    const text::GeneratedPage page = text::generate_page(corpus, {1152, 1546}, number);
    const std::string stem = fmt::format("{}/{:04}", folder, number);
    io::write_jpeg(stem + ".jpg", page.scan, resolution, page.jpeg_quality);
    io::write_mask(stem + "_gt.png", text::grow(page.strokes, radius), resolution);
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
