#include "extract/gutters.h"

namespace texelnet::extract {
namespace {

// In heights of a letter: a gutter's least width; how near its right column begins, and how near
// its left one ends, which may be ragged; and the sum of the heights of the lines on each side.
constexpr double gutter_width = 0.6, gutter_to_right = 2, gutter_to_left = 15, gutter_lines = 11;

/// For each cell of a row, the distance to the nearest one that is set, on its left and its right.
void measure_clearance(std::span<const std::uint8_t> row, std::vector<Index>& left,
                       std::vector<Index>& right) {
  constexpr Index far = 1 << 20;
  const Index width = std::ssize(row);
  for (Index x = 0; x < width; ++x) left[x] = row[x] != 0 ? 0 : x == 0 ? far : left[x - 1] + 1;
  for (Index x = width - 1; x >= 0; --x)
    right[x] = row[x] != 0 ? 0 : x == width - 1 ? far : right[x + 1] + 1;
}

bool may_be_rule(const Blob& mark, Index letter_height) {
  return 4 * mark.width() <= letter_height ||
         (mark.height() > 2 * letter_height && mark.height() > 6 * mark.width());
}

}  // namespace

Gutters::Gutters(std::span<const Blob> letters, Index letter_height, Index page_width,
                 Index page_height)
    : letter_height_(letter_height),
      cell_(std::max<Index>(letter_height / 8, 1)),
      cells_(divide_up(page_height, cell_), divide_up(page_width, cell_)) {
  GreyImage filled = cells_;
  for (const Blob& letter : letters) {
    if (may_be_rule(letter, letter_height) || 3 * letter.height() < letter_height) continue;
    const Index left = letter.left / cell_;
    for (Index y = letter.top / cell_; y <= (letter.bottom - 1) / cell_; ++y)
      std::fill_n(&filled(y, left), (letter.right - 1) / cell_ + 1 - left, 1);
  }

  // Down each column of cells, a corridor lasts as long as it is clear.
  struct Corridor {
    Index top = 0, rows_with_left = 0, rows_with_right = 0;
  };
  const double unit = double(letter_height) / double(cell_);
  std::vector<Corridor> corridors(cells_.columns());
  std::vector<Index> left(cells_.columns());
  std::vector<Index> right(cells_.columns());
  for (Index y = 0; y <= cells_.rows(); ++y) {
    if (y < cells_.rows()) measure_clearance(filled.row(y), left, right);
    for (Index x = 0; x < cells_.columns(); ++x) {
      Corridor& corridor = corridors[x];
      if (y < cells_.rows() && double(2 * std::min(left[x], right[x])) > gutter_width * unit) {
        corridor.rows_with_left += Index(double(left[x]) <= gutter_to_left * unit);
        corridor.rows_with_right += Index(double(right[x]) <= gutter_to_right * unit);
        continue;
      }
      if (double(std::min(corridor.rows_with_left, corridor.rows_with_right)) >=
          gutter_lines * unit) {
        for (Index row = corridor.top; row < y; ++row) cells_(row, x) = 1;
      }
      corridor = {y + 1};
    }
  }
}

bool Gutters::separate(const Blob& a, const Blob& b) const {
  // A gutter may run up into a space of the heading over both columns.
  const double size = std::min(a.size(), b.size());
  if (size > 1.6 * double(letter_height_) && double(gap_across(a, b)) < size) return false;
  return lie_within({std::min(a.right, b.right), std::max(a.top, b.top), std::max(a.left, b.left),
                     std::min(a.bottom, b.bottom)});
}

bool Gutters::hold(const Blob& mark) const {
  return (may_be_rule(mark, letter_height_) || 3 * mark.height() < letter_height_) &&
         lie_within(mark);
}

bool Gutters::lie_within(const Blob& box) const {
  const Index y = (box.top + box.bottom - 1) / 2 / cell_;
  for (Index x = box.left / cell_; box.left < box.right && x * cell_ < box.right; ++x) {
    if (cells_(y, x) != 0) return true;
  }
  return false;
}

}  // namespace texelnet::extract
