#pragma once

#include <map>

#include "io/pdf/objects.h"

namespace texelnet::io::pdf {

/// Invisible text for the pages of one document, in one font with a single glyph. Each character
/// gets a code as it is first met, and the font's table takes the codes back to Unicode.
class TextLayer {
 public:
  explicit TextLayer(QPDF& document) : document_(document) {}

  /// The operators that show the words, where a unit is a pixel and y runs downwards.
  std::string show(std::span<const Word> words, const std::string& font_name);

  /// For the resources of a page that shows words.
  Object font();

  /// Completes the font, once all words have been shown.
  void finish();

 private:
  std::string encode(const std::string& text);

  QPDF& document_;
  Object font_;
  std::map<std::string, int> codes_;  ///< by a character's UTF-16, in hexadecimal
};

}  // namespace texelnet::io::pdf
