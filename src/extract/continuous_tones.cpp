#include "extract/continuous_tones.h"

#include "extract/score.h"

namespace texelnet::extract {
namespace {

/// In print, a cell either shows some paper or lies within solid ink. An area is continuous if one
/// cell in so many does neither.
constexpr int cells_per_midtone = 8;

/// The depth of the lightest pixel of a cell that shows no paper.
constexpr float least_tone_depth = 0.1F;

float lightest_depth(const PageInk& ink, Index y, Index x) {
  return ink.depth_of(ink.tones.high(y, x), ink.wide_paper(y, x));
}

/// 255 for each cell that is neither paper nor ink, and else 0.
GreyImage find_midtones(const PageInk& ink) {
  GreyImage midtones(ink.paper.rows(), ink.paper.columns());
  for (Index y = 0; y < midtones.rows(); ++y) {
    for (Index x = 0; x < midtones.columns(); ++x) {
      const float depth = lightest_depth(ink, y, x);
      if (depth > least_tone_depth && depth < std::max(0.85F * ink.depth, 0.7F))
        midtones(y, x) = 255;
    }
  }
  return midtones;
}

bool is_continuous(std::span<const Run> area, const GreyImage& midtones) {
  Index count = 0;
  for (const auto& [y, first, end] : area)
    count += std::ranges::count(midtones.row(y).subspan(first, end - first), 255);
  return double(cells_per_midtone * count) >= bounds(area).pixels;
}

}  // namespace

GreyImage continuous_pictures(const PageInk& ink, const Extraction& extraction,
                              const GreyImage& large_pictures) {
  if (extraction.picture_cell != tone_cell ||
      std::ranges::none_of(extraction.pictures.values(), [](float p) { return p > 0.5F; })) {
    return {};
  }
  constexpr Index window = 12, margin = 2;
  const GreyImage midtones = find_midtones(ink);
  const GreyImage shares = mean_around(midtones, window);
  GreyImage cells = darkest_around(shade(extraction.pictures), margin);
  const RunLabeller::Components areas = label_runs(cells);
  for (Index i = 0; i < areas.count(); ++i) {
    // The shadows of a photograph are as dark as ink, but they are part of a continuous whole.
    const bool has_shadows = is_continuous(areas[i], midtones);
    for (const auto& [y, first, end] : areas[i]) {
      for (Index x = first; x < end; ++x) {
        const bool stays = shares(y, x) >= 255 / cells_per_midtone ||
                           (has_shadows && lightest_depth(ink, y, x) > least_tone_depth) ||
                           (!large_pictures.empty() && is_text(large_pictures(y, x)));
        if (!stays) cells(y, x) = mlp::ground_tone;
      }
    }
  }
  return cells;
}

}  // namespace texelnet::extract
