#pragma once

#include "extract/extractor.h"

/// The layout of a page, from what a model has marked.
namespace texelnet::extract {

/// A paragraph, a heading or a caption.
struct TextRegion {
  Rect box;
  std::vector<Rect> lines;  ///< from top to bottom

  /// Clockwise around the lines, as x and y: it leaves out what indents and short lines leave free.
  std::vector<std::array<Index, 2>> outline() const;
};

std::vector<Rect> find_pictures(const Extraction& extraction);

/// In reading order. No region crosses the gutter between two columns. Lines must be about level;
/// in a picture, only long ones count.
std::vector<TextRegion> find_text(GreyView mask, std::span<const Rect> pictures);

}  // namespace texelnet::extract
