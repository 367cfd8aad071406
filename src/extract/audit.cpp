#include "extract/audit.h"

namespace texelnet::extract {
namespace {

// In widths of the page's usual stroke: how far a mark reaches towards its neighbours, the thinnest
// mark that may be a letter, and the length of all the strokes of a short word.
constexpr float word_reach = 6, thinnest_letter = 1.5F, word_length = 60;

bool may_be_letter(const Blob& box, const PageInk& ink) {
  const auto [thin, length] = std::minmax({box.width(), box.height()});
  return float(thin) >= thinnest_letter * ink.stroke_width && length <= 15 * thin;
}

}  // namespace

MissedText find_missed_text(std::span<const MissedMark> marks, const PageInk& ink) {
  MissedText text{{}, std::vector<int>(marks.size(), -1)};
  if (marks.empty()) return text;

  // Letters are neighbours if their boxes, widened by the reach, touch on the grid of cells.
  const auto reach = Index(word_reach * ink.stroke_width);
  GreyImage cells(ink.paper.rows(), ink.paper.columns(), mlp::ground_tone);
  for (const MissedMark& mark : marks) {
    const Blob& box = mark.box;
    if (!may_be_letter(box, ink)) continue;
    const Index left = std::max<Index>(box.left - reach, 0) / tone_cell;
    const Index right = std::min((box.right + reach) / tone_cell + 1, cells.columns());
    for (Index y = box.top / tone_cell; y <= (box.bottom - 1) / tone_cell; ++y)
      std::fill_n(&cells(y, left), right - left, mlp::text_tone);
  }
  const RunLabeller::Components groups = label_runs(cells);
  Matrix<int> labels(cells.rows(), cells.columns(), -1);
  for (int i = 0; i < groups.count(); ++i) {
    for (const Run& run : groups[i]) std::fill_n(&labels(run.y, run.first), run.end - run.first, i);
  }
  const auto group_of = [&](const MissedMark& mark) {
    return labels(mark.box.top / tone_cell, mark.box.left / tone_cell);
  };

  std::vector<Blob> boxes(groups.count());
  for (const MissedMark& mark : marks) {
    if (!may_be_letter(mark.box, ink)) continue;
    Blob own = mark.box;
    if (!mark.is_certain) own.pixels /= 2;
    Blob& group = boxes[group_of(mark)];
    if (group.parts > 0) own.join(group);
    group = own;
  }
  std::vector<int> place_of_group(boxes.size(), -1);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    if (boxes[i].pixels < word_length * ink.stroke_width * ink.stroke_width) continue;
    place_of_group[i] = int(text.places.size());
    text.places.push_back(boxes[i].rect());
  }
  std::ranges::transform(marks, text.place_of_mark.begin(), [&](const MissedMark& mark) {
    return group_of(mark) < 0 ? -1 : place_of_group[group_of(mark)];
  });
  return text;
}

bool has_content(const io::Page& scan) {
  constexpr int least_range = 48;
  constexpr Index least_cells = 8;
  const CellRanges tones = cell_ranges(scan.grey);
  const GreyImage colours = scan.colour.empty() ? GreyImage() : colour_ranges(scan.colour);
  Index cells = 0;
  for (Index i = 0; i < tones.low.size(); ++i) {
    cells += Index(std::max<int>(tones.range(i), colours.empty() ? 0 : colours.values()[i]) >=
                   least_range);
  }
  return cells >= least_cells;
}

}  // namespace texelnet::extract
