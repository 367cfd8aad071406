#include "corpus.h"

#include <fstream>

#include "core/error.h"
#include "io/image/image.h"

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

}  // namespace

pages::Corpus CorpusFiles::read() const {
  pages::Corpus corpus;
  for (const std::string& font : fonts) corpus.fonts.emplace_back(font);
  for (const std::string& text : texts) corpus.texts.push_back(read_words(text));
  for (const std::string& file : photographs) {
    corpus.photographs.push_back(reduced(io::read_colour(file)));
  }
  return corpus;
}

}  // namespace texelnet
