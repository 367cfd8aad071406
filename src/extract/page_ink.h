#pragma once

#include "extract/components.h"
#include "extract/extractor.h"
#include "extract/tone_cells.h"

namespace texelnet::extract {

/// What a page's paper and its usual ink are like. A *depth* is how much darker than the paper a
/// tone is, as a share of the paper's tone, so that a shadow does not change it.
struct PageInk {
  PageInk(const io::Page& scan, GreyView mask);

  CellRanges tones, marks;  ///< the cells of the scan and of the mask
  /// For each cell with two hues of like brightness, the step between them, and else 0. Empty if
  /// there is no such cell.
  GreyImage hue_steps;
  GreyImage paper;         ///< for each cell, with strokes up to about 30 pixels wide taken away
  GreyImage wide_paper;    ///< the same, with shapes up to about 600 pixels wide taken away
  int grain = 0;           ///< the range of tones in a cell of bare paper
  int darkest_paper = 1;   ///< depths on darker paper are shares of this, for its noise is large
  float depth = 0;         ///< of the usual stroke
  float stroke_width = 3;  ///< of the usual stroke, in pixels
  float edge_width = 2;    ///< its depth over its edge's steepness, and never less than this

  float depth_of(int tone, int paper_tone) const {
    return float(paper_tone - tone) / float(std::max(paper_tone, darkest_paper));
  }

  /// The tone at a depth; 0 if that is darker than black.
  std::uint8_t tone_at(float share, int paper_tone) const {
    return std::uint8_t(
        std::max(float(paper_tone) - share * float(std::max(paper_tone, darkest_paper)), 0.0F));
  }
};

/// How fast the tone changes at the end of a run, in tones a pixel. `x` is the run's last pixel
/// there, and `outside` the one beyond it.
float edge_steepness(GreyView grey, Index y, Index x, Index outside);

}  // namespace texelnet::extract
