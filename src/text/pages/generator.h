#pragma once

#include <string>

#include "text/pages/font.h"

/// Makes scans of pages that never existed, with their exact truth, to train and test on.
namespace texelnet::text {

struct Corpus {
  std::vector<Font> fonts;
  std::vector<std::vector<std::u32string>> texts;  ///< each a list of words in one script
  std::vector<ColourImage> photographs;
  /// Lets a photograph shrink and repeat in mirror image, which makes it as busy as a crowd or a
  /// shop's shelves. Good to train on, and odd to look at.
  bool mirror_photographs = true;
};

struct GeneratedPage {
  ColourImage scan;
  GreyImage strokes;  ///< a mask of the letters
  int jpeg_quality;   ///< to save the scan with: one more flaw
};

GeneratedPage generate_page(Corpus& corpus, glm::ivec2 size, std::uint64_t seed);

/// Grows the black of a mask by a disc. The paper's text regions are the strokes grown by 3.
GreyImage grow(GreyView mask, int radius);

}  // namespace texelnet::text
