#include "extract/colour_guard.h"

#include "clean/colour_grid.h"
#include "extract/score.h"

namespace texelnet::extract {
namespace {

/// The ground is found for squares of this many cells a side.
constexpr Index ground_cells = 4;

int colour_distance(const Rgb& a, const Rgb& b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

/// Brightness cannot tell which of two hues is the ink, so the commoner one is the ground: the
/// median of each channel over about 130 pixels a side.
Rgb ground_around(const ColourImage& colour, Index x, Index y) {
  constexpr Index side = 11, spacing = 13;
  Rgb ground{};
  std::array<std::uint8_t, side * side> tones{};
  for (int channel = 0; channel < 3; ++channel) {
    for (Index i = 0; i < side * side; ++i) {
      tones[i] = colour.view().clamped(y + (i / side - side / 2) * spacing,
                                       x + (i % side - side / 2) * spacing)[channel];
    }
    std::ranges::nth_element(tones, tones.begin() + tones.size() / 2);
    ground[channel] = tones[tones.size() / 2];
  }
  return ground;
}

/// For each cell, the step between two hues in it or beside it; 0 where there is nothing to look
/// for. Empty if that is so everywhere.
GreyImage unmarked_steps(const PageInk& ink, const GreyImage& pictures) {
  GreyImage steps = ink.hue_steps;
  const GreyImage marked = darkest_around(ink.marks.low, 1);
  for (Index i = 0; i < steps.size(); ++i) {
    if (is_text(marked.values()[i]) || (!pictures.empty() && is_text(pictures.values()[i])))
      steps.values()[i] = 0;
  }
  return std::ranges::max(steps.values()) > 0 ? lightest_around(std::move(steps), 1) : GreyImage();
}

/// A stroke has its ground on both sides, which the rim of a field of colour has not. A mark of
/// highlighter has, but it is thick.
bool is_stroke_of_hue(std::span<const Run> runs, const Blob& box, const ColourImage& colour,
                      const GreyImage& steps) {
  Index edges = 0;
  for (const auto [y, first, end] : runs) {
    const auto is_edge = [&, row = y](Index x, Index step) {
      const int distance =
          colour_distance(colour(row, x), colour.view().clamped(row, x + 3 * step));
      return 3 * distance > steps(row / tone_cell, x / tone_cell);
    };
    edges += Index(is_edge(first, -1) && is_edge(end - 1, 1));
  }
  constexpr double least_pixels = 6, thickest = 2 * tone_cell;
  return box.pixels >= least_pixels && 2 * edges > std::ssize(runs) &&
         box.pixels < thickest * double(box.width() + box.height() + std::ssize(runs));
}

/// The mean colours of the unmarked and the marked pixels of a block; nothing if either is lacking.
std::optional<std::array<Rgb, 2>> ground_and_ink(MatrixView<const Rgb> colour, GreyView mask) {
  std::array<clean::Colour, 2> sums{};
  for (Index y = 0; y < mask.rows(); ++y) {
    for (Index x = 0; x < mask.columns(); ++x)
      sums[std::size_t(is_text(mask(y, x)))] += clean::to_colour(colour(y, x));
  }
  std::array<Rgb, 2> means{};
  for (int side = 0; side < 2; ++side) {
    if (sums[side][3] == 0) return std::nullopt;
    for (int c = 0; c < 3; ++c) means[side][c] = std::uint8_t(sums[side][c] / sums[side][3]);
  }
  return means;
}

}  // namespace

void trim_strokes_of_hue(const ColourImage& colour, const PageInk& ink, GreyImage& mask) {
  const GreyImage steps = lightest_around(ink.hue_steps, 1);
  for (Index i = 0; i < steps.size(); ++i) {
    const int step = steps.values()[i];
    if (step == 0 || !is_text(ink.marks.low.values()[i]) || step < 3 * ink.tones.range(i)) continue;
    const Index row = i / steps.columns();
    const Index column = i % steps.columns();
    const Rect window = pixels_of({column - 1, row - 1, 3, 3}, mask);
    const auto means = ground_and_ink(colour.view().block(window), mask.view().block(window));
    if (!means) continue;
    const auto [ground, stroke] = *means;
    const int contrast = colour_distance(ground, stroke);
    const Rect cell = pixels_of({column, row, 1, 1}, mask);
    for (Index y = cell.y; y < cell.y + cell.height; ++y) {
      for (Index x = cell.x; x < cell.x + cell.width; ++x) {
        if (4 * colour_distance(colour(y, x), ground) < contrast) mask(y, x) = mlp::ground_tone;
      }
    }
  }
}

void find_missed_hues(const io::Page& scan, const PageInk& ink, const GreyImage& pictures,
                      std::vector<MissedMark>& marks) {
  const GreyImage steps = unmarked_steps(ink, pictures);
  if (steps.empty()) return;
  const ColourImage& colour = scan.colour;
  constexpr Index square = ground_cells * tone_cell;
  Matrix<std::optional<Rgb>> grounds(divide_up(colour.rows(), square),
                                     divide_up(colour.columns(), square));
  RunLabeller labeller;
  std::vector<std::uint8_t> found(colour.columns());
  for (Index y = 0; y < colour.rows(); ++y) {
    std::ranges::fill(found, mlp::ground_tone);
    for (Index left = 0; left < colour.columns(); left += tone_cell) {
      const int step = steps(y / tone_cell, left / tone_cell);
      if (step == 0) continue;
      std::optional<Rgb>& known = grounds(y / square, left / square);
      if (!known) {
        known = ground_around(colour, left / square * square + square / 2,
                              y / square * square + square / 2);
      }
      const Rgb ground = *known;
      for (Index x = left; x < std::min(left + tone_cell, colour.columns()); ++x) {
        if (20 * colour_distance(colour(y, x), ground) > 9 * step) found[x] = mlp::text_tone;
      }
    }
    labeller.add_row(y, found);
  }
  const RunLabeller::Components all = labeller.finish();
  for (Index i = 0; i < all.count(); ++i) {
    const Blob box = bounds(all[i]);
    if (is_stroke_of_hue(all[i], box, colour, steps))
      marks.push_back({box, {all[i].begin(), all[i].end()}, true});
  }
}

}  // namespace texelnet::extract
