#pragma once

#include <string>

#include "pages/canvas.h"

/// Makes scans of pages that never existed, with their exact truth, to train and test on.
namespace texelnet::pages {

struct Corpus {
  std::vector<Font> fonts;
  std::vector<std::vector<std::u32string>> texts;  ///< each a list of words in one script
  std::vector<ColourImage> photographs;
  /// Lets a photograph shrink and repeat in mirror image, which makes it as busy as a crowd or a
  /// shop's shelves. Good to train on, and odd to look at.
  bool mirror_photographs = true;
};

/// The defaults make the pages that the model `paper` learnt from.
struct Style {
  float least_size = 13, most_size = 40;  ///< of the body's em, in pixels
  /// Adds banners, dark and nearly empty pages, more panels, leaders, bars and large photographs.
  bool magazine = false;
  bool plain = false;  ///< one column of black paragraphs on white, well scanned
};

struct GeneratedPage {
  ColourImage scan;
  GreyImage strokes;     ///< a mask of the letters
  int jpeg_quality;      ///< to save the scan with: one more flaw
  GreyImage zones;       ///< sums of `Zone`s
  std::u32string words;  ///< in the order of reading, with a line for each line
};

GeneratedPage generate_page(Corpus& corpus, glm::ivec2 size, std::uint64_t seed,
                            const Style& style = {});

/// Grows the black of a mask by a disc. The paper's text regions are the strokes grown by 3.
GreyImage grow(GreyView mask, int radius);

}  // namespace texelnet::pages
