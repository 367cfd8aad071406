#pragma once

#include "extract/components.h"

namespace texelnet::extract {

/// The upright corridors between columns of text. One may be no wider than a space between words:
/// it is known by running on through many lines.
class Gutters {
 public:
  /// `letter_height` is that of the page's usual letter.
  Gutters(std::span<const Blob> letters, Index letter_height, Index page_width, Index page_height);

  /// Whether one runs between two marks of a line.
  bool separate(const Blob& a, const Blob& b) const;

  /// Whether a mark stands in one, as a piece of a rule between the columns does.
  bool hold(const Blob& mark) const;

  /// Whether one runs through the middle row of a box.
  bool lie_within(const Blob& box) const;

 private:
  Index letter_height_, cell_;
  GreyImage cells_;  ///< 1 where a corridor's middle may lie
};

}  // namespace texelnet::extract
