#include "extract/faded_text.h"

#include "extract/score.h"

namespace texelnet::extract {
namespace {

// Shares of the depth of the page's usual ink, and of that of the strokes which a mark continues.
constexpr float least_faded_depth = 0.15F, like_depth = 0.7F;

/// A place has so many cells, and continues the mask at so many of them. The edge of a book or of a
/// drawing may give a few places, and fading gives many.
constexpr Index least_faded_cells = 8, least_joints = 3, least_faded_places = 4;

class FadedCells {
 public:
  FadedCells(const PageInk& ink, const Extraction& extraction)
      : ink_(ink),
        pictures_(extraction.picture_cell == tone_cell ? extraction.pictures.view()
                                                       : MatrixView<const float>()) {}

  float depth(Index y, Index x) const {
    return ink_.depth_of(ink_.tones.low(y, x), ink_.paper(y, x));
  }

  /// Whether an unmarked cell has the contrast of a stroke, and not only the darkness of a stain.
  bool has_stroke(Index y, Index x) const {
    const int low = ink_.tones.low(y, x);
    const int range = ink_.tones.high(y, x) - low;
    return !is_marked(y, x) && range > 3 * ink_.grain && 5 * range > 3 * (ink_.paper(y, x) - low) &&
           depth(y, x) > least_faded_depth * ink_.depth &&
           (pictures_.empty() || pictures_(y, x) < 0.5F);
  }

  /// Whether the mask lies next to a cell, with no stroke nearby that is much deeper than it.
  bool is_joint(Index y, Index x) const {
    if (!is_marked(y, x - 1) && !is_marked(y, x + 1)) return false;
    for (Index row = y - 1; row <= y + 1; ++row) {
      for (Index column = x - 3; column <= x + 3; ++column) {
        if (is_marked(row, column) && like_depth * depth(row, column) >= depth(y, x)) return false;
      }
    }
    return true;
  }

  /// Black in each row's runs of strokes that have a joint at either end.
  GreyImage continuing_runs() const {
    GreyImage cells(ink_.paper.rows(), ink_.paper.columns(), mlp::ground_tone);
    for (Index y = 0; y < cells.rows(); ++y) {
      for (Index x = 0; x < cells.columns(); ++x) {
        const Index first = x;
        while (x < cells.columns() && has_stroke(y, x)) ++x;
        if (x > first && (is_joint(y, first) || is_joint(y, x - 1)))
          std::fill_n(&cells(y, first), x - first, mlp::text_tone);
      }
    }
    return cells;
  }

 private:
  bool is_marked(Index y, Index x) const {
    return y >= 0 && x >= 0 && y < ink_.paper.rows() && x < ink_.paper.columns() &&
           is_text(ink_.marks.low(y, x));
  }

  const PageInk& ink_;
  MatrixView<const float> pictures_;
};

}  // namespace

std::vector<Rect> find_faded_text(GreyView grey, const PageInk& ink, const Extraction& extraction,
                                  GreyImage& doubts) {
  const FadedCells cells(ink, extraction);
  const RunLabeller::Components groups = label_runs(cells.continuing_runs());
  std::vector<Rect> places;
  std::vector<Run> runs;
  for (Index i = 0; i < groups.count(); ++i) {
    Index joints = 0;
    for (const auto& [y, first, end] : groups[i]) {
      joints +=
          Index(cells.is_joint(y, first)) + Index(end - first > 1 && cells.is_joint(y, end - 1));
    }
    const Blob box = bounds(groups[i]);
    if (box.pixels < least_faded_cells || joints < least_joints) continue;
    places.push_back(pixels_of(box.rect(), grey));
    runs.insert(runs.end(), groups[i].begin(), groups[i].end());
  }
  if (std::ssize(places) < least_faded_places) return {};

  if (doubts.empty()) doubts = {grey.rows(), grey.columns(), mlp::ground_tone};
  for (const auto& [row, first, end] : runs) {
    for (Index column = first; column < end; ++column) {
      const int level = ink.tone_at(cells.depth(row, column) / 2, ink.paper(row, column));
      const Rect cell = pixels_of({column, row, 1, 1}, grey);
      for (Index y = cell.y; y < cell.y + cell.height; ++y) {
        for (Index x = cell.x; x < cell.x + cell.width; ++x) {
          if (grey(y, x) < level) doubts(y, x) = mlp::text_tone;
        }
      }
    }
  }
  return places;
}

}  // namespace texelnet::extract
