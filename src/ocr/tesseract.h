#pragma once

#include <memory>

#include "io/pdf/page.h"

/// Optical character recognition, by libtesseract.
namespace texelnet::ocr {

struct Text {
  std::vector<io::pdf::Word> words;  ///< in reading order
  std::string plain;                 ///< UTF-8, with a line for each line of the page
};

struct Orientation {
  int turn = 0;           ///< the degrees clockwise that make the text upright: 0, 90, 180 or 270
  double confidence = 0;  ///< how far the best turn's score is ahead of the next
};

/// Any number of threads may call it. Each uses an instance of Tesseract that no other is using.
class Tesseract {
 public:
  /// `languages` are Tesseract's, such as "eng+deu". Throws `Unavailable` with the name of the
  /// package, if the library or a language is missing.
  explicit Tesseract(std::string languages);
  ~Tesseract();

  /// With `may_be_inverted`, a line that can hardly be read is also tried as white on black.
  Text read(GreyView page, int dpi, bool may_be_inverted) const;

  /// The characters in a few lines of text that are in words, and are read with confidence.
  Index legible_characters(GreyView lines) const;

  /// Needs the language "osd".
  Orientation orientation(GreyView page) const;

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace texelnet::ocr
