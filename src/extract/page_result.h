#pragma once

#include "clean/geometry.h"
#include "extract/extractor.h"
#include "extract/regions.h"
#include "extract/warning.h"

namespace texelnet::extract {

/// A page and all that the steps of `process_page` have found in it. Every image and box has the
/// coordinates of `scan`. What was not asked for is empty.
struct PageResult {
  io::Page scan;
  GreyImage mask;             ///< black text on white
  GreyImage doubts;           ///< black where the audit suspects lost text; empty if nowhere
  GreyImage grey;             ///< the text with the scan's soft edges, on white
  Matrix<float> probability;  ///< the network's output, which the guard does not change
  std::vector<Rect> pictures;
  std::vector<TextRegion> regions;  ///< in reading order
  std::vector<Warning> warnings;
  clean::Geometry geometry;  ///< how `scan` was made from the page as it was read
  ocr::Text text;
  std::vector<io::pdf::Layer> layers;  ///< the page, coded for a PDF
  bool is_one_bit = false;             ///< so that its layer holds the scan's own bits
};

}  // namespace texelnet::extract
