#pragma once

#include "clean/homography.h"

namespace texelnet::clean {

inline Point centre_of(const Rect& box) {
  return {double(2 * box.x + box.width) / 2, double(2 * box.y + box.height) / 2};
}

/// The boxes of a mask's connected components.
std::vector<Rect> find_marks(GreyView mask);

/// The marks that may be letters: no specks, rules or frames.
std::vector<Rect> find_letters(GreyView mask);

/// The median of the letters' longer sides, which is about half an em however the page is turned;
/// 0 if there are none. Dots and the pieces of broken letters count for less.
double letter_size(std::span<const Rect> letters);

/// The letters that stand in a row of others of their size, across or down, as grain seldom does.
std::vector<Rect> letters_in_rows(std::vector<Rect> letters);

/// The mask with its marks grown by `radius` pixels.
GreyImage grown(GreyView mask, Index radius);

}  // namespace texelnet::clean
