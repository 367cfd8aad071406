#pragma once

#include "core/matrix.h"

namespace texelnet::extract {

/// In a mask from any source, the darker half of the tones is text.
constexpr bool is_text(std::uint8_t tone) { return tone < 128; }

/// The measures of the DIBCO contests.
struct Score {
  /// In percent. With nothing to find, recall is 100; with nothing marked, precision is.
  double f_measure = 0, precision = 0, recall = 0;
  double psnr = 0;  ///< in decibels; infinite if no pixel is wrong
  /// Lu, Kot and Shi's distance-reciprocal distortion, for each 8 × 8 block of the truth that holds
  /// both tones. With no such block, it is the whole sum.
  double drd = 0;
};

/// The two must have one size.
Score score(GreyView mask, GreyView truth);

}  // namespace texelnet::extract
