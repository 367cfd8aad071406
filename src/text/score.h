#pragma once

#include "core/matrix.h"

namespace texelnet::text {

/// In a mask from any source, the darker half of the tones is text.
constexpr bool is_text(std::uint8_t tone) { return tone < 128; }

/// In percent. With nothing to find, recall is 100; with nothing marked, precision is.
struct Score {
  double f_measure = 0, precision = 0, recall = 0;
};

/// The two must have one size.
Score score(GreyView mask, GreyView truth);

}  // namespace texelnet::text
