#pragma once

#include "extract/guard.h"

namespace texelnet::extract {

struct MissedText {
  std::vector<Rect> places;
  std::vector<int> place_of_mark;  ///< -1 for a mark that lies in none
};

/// The places in which missed marks stand close together, and amount to a word or more. Rules and
/// specks do not count, and doubtful marks count half.
MissedText find_missed_text(std::span<const MissedMark> marks, const PageInk& ink);

/// Whether there is more on a page than paper, grain and a few specks.
bool has_content(const io::Page& scan);

}  // namespace texelnet::extract
