#include "extract/touching_lines.h"

#include "extract/score.h"

namespace texelnet::extract {
namespace {

/// The marked pixels in each row and in the `reach` rows on either side of it.
std::vector<Index> row_profile(GreyView mask, Index reach) {
  std::vector<Index> sums{0};
  for (Index y = 0; y < mask.rows(); ++y)
    sums.push_back(sums.back() + std::ranges::count_if(mask.row(y), is_text));
  std::vector<Index> profile(mask.rows());
  for (Index y = 0; y < mask.rows(); ++y)
    profile[y] = sums[std::min(y + reach + 1, mask.rows())] - sums[std::max<Index>(y - reach, 0)];
  return profile;
}

/// The lowest row of each valley that is under half as high as the peaks on both of its sides.
std::vector<Index> find_valleys(std::span<const Index> profile, Index margin) {
  const Index least_peak = std::ranges::max(profile) / 8;
  std::vector<Index> valleys;
  Index peak = 0;
  Index lowest = 0;
  for (Index y = 0; y < std::ssize(profile); ++y) {
    if (std::min(peak, profile[y]) > std::max(2 * profile[lowest], least_peak)) {
      const Index start = valleys.empty() ? 0 : valleys.back();
      if (lowest - start >= margin && std::ssize(profile) - lowest >= margin)
        valleys.push_back(lowest);
      peak = 0;
    }
    if (profile[y] > peak) {
      peak = profile[y];
      lowest = y;
    } else if (profile[y] < profile[lowest]) {
      lowest = y;
    }
  }
  return valleys;
}

/// The box around the marks in a part of the mask, which must have some.
Rect tightened(GreyView mask, const Rect& part) {
  const std::vector<Blob> marks = components(mask.block(part));
  Blob box = marks.front();
  for (const Blob& mark : marks) box.join(mark);
  return {part.x + box.left, part.y + box.top, box.width(), box.height()};
}

}  // namespace

std::vector<Rect> split_touching_lines(GreyView mask, const Blob& line) {
  const auto letter = Index(line.size());
  if (line.height() < 2 * letter) return {line.rect()};
  std::vector<Index> ends =
      find_valleys(row_profile(mask.block(line.rect()), letter / 6), 2 * letter / 3);
  ends.push_back(line.height());
  std::vector<Rect> lines;
  for (Index top = 0; const Index end : ends) {
    lines.push_back(tightened(mask, {line.left, line.top + top, line.width(), end - top}));
    top = end;
  }
  return lines;
}

}  // namespace texelnet::extract
