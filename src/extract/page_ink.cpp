#include "extract/page_ink.h"

#include "extract/score.h"

namespace texelnet::extract {
namespace {

constexpr Index stroke_cells = 2, shape_cells = 40;

/// Without these floors, the grain or the show-through of an empty page would pass for its ink.
/// The first holds for the ink that the network has marked.
constexpr float least_marked_depth = 0.15F, least_unmarked_depth = 0.35F;

class ToneHistogram {
 public:
  void add(int value) { ++counts_[std::clamp(value, 0, 255)]; }
  Index total() const { return std::accumulate(counts_.begin(), counts_.end(), Index{0}); }

  int quantile(double share) const {
    auto left = Index(share * double(total()));
    int value = 0;
    while (value < 255 && (left -= counts_[value]) >= 0) ++value;
    return value;
  }

  /// The mean, with each value weighted by its cube: the usual value of the few that are large.
  double upper_mean() const {
    double cubes = 1;
    double fourths = 0;
    for (int value = 0; value < 256; ++value) {
      cubes += double(counts_[value]) * value * value * value;
      fourths += double(counts_[value]) * value * value * value * value;
    }
    return fourths / cubes;
  }

 private:
  std::array<Index, 256> counts_{};
};

/// A morphological closing. It takes one cell more away than it added, so that the dark side of a
/// step between two papers is not taken for a stroke.
GreyImage paper_under(const GreyImage& high, Index radius, int grain) {
  GreyImage paper = darkest_around(lightest_around(high, radius), radius + 1);
  for (std::uint8_t& tone : paper.values()) tone = std::uint8_t(std::max(tone - grain / 2, 0));
  return paper;
}

/// The median over the cells at the edges of the network's strokes. With too few of those, the
/// page's own contrasts decide.
float usual_depth(const PageInk& ink) {
  const auto depth_at = [&](Index i) {
    return int(255 * ink.depth_of(ink.tones.low.values()[i], ink.paper.values()[i]));
  };
  ToneHistogram depths;
  for (Index i = 0; i < ink.paper.size(); ++i) {
    if (ink.marks.range(i) > 0) depths.add(depth_at(i));
  }
  constexpr Index least_cells = 30;
  if (depths.total() >= least_cells)
    return std::max(float(depths.quantile(0.5)) / 255, least_marked_depth);
  for (Index i = 0; i < ink.paper.size(); ++i) depths.add(depth_at(i));
  return std::max(float(depths.upper_mean()) / 255, least_unmarked_depth);
}

/// Takes the medians over the runs of deep pixels in a sample of the rows. Edges are measured on
/// the network's strokes if there are enough, since show-through may outnumber them.
void measure_strokes(GreyView grey, GreyView mask, PageInk& ink) {
  constexpr int steps = 16;  // of an edge's width, in a pixel
  constexpr Index sampled_rows = 64;
  ToneHistogram edges;
  ToneHistogram marked_edges;
  ToneHistogram widths;
  const Index spacing = std::clamp<Index>(grey.rows() / sampled_rows, 1, 3 * tone_cell - 1);
  for (Index y = spacing / 2; y < grey.rows(); y += spacing) {
    for (Index x = 0; x < grey.columns();) {
      const int paper = ink.paper(y / tone_cell, x / tone_cell);
      const int level = ink.tone_at(ink.depth / 2, paper);
      const Index cell_end = std::min((x / tone_cell + 1) * tone_cell, grey.columns());
      if (ink.tones.low(y / tone_cell, x / tone_cell) >= level) x = cell_end;
      while (x < cell_end && grey(y, x) >= level) ++x;
      if (x == cell_end) continue;
      const Index first = x;
      int darkest = 255;
      for (; x < grey.columns() && grey(y, x) < level; ++x)
        darkest = std::min<int>(darkest, grey(y, x));
      if (ink.depth_of(darkest, paper) < 0.8F * ink.depth) continue;
      widths.add(int(x - first));
      const auto edge =
          int(float(steps * (paper - darkest)) / edge_steepness(grey, y, first, first - 1));
      edges.add(edge);
      if (is_text(mask(y, (first + x) / 2))) marked_edges.add(edge);
    }
  }
  constexpr Index least_runs = 8;
  if (widths.total() < least_runs) return;
  ink.stroke_width = float(widths.quantile(0.4));
  const ToneHistogram& trusted = marked_edges.total() >= least_runs ? marked_edges : edges;
  ink.edge_width = std::max(float(trusted.quantile(0.5)) / steps, ink.edge_width);
}

GreyImage find_hue_steps(const ColourImage& colour, const CellRanges& tones) {
  constexpr int least_step = 64;  // in the channel in which two hues differ most
  if (colour.empty()) return {};
  GreyImage steps = colour_ranges(colour);
  for (Index i = 0; i < steps.size(); ++i) {
    if (steps.values()[i] < std::max(least_step, 3 * tones.range(i))) steps.values()[i] = 0;
  }
  return std::ranges::max(steps.values()) > 0 ? steps : GreyImage();
}

}  // namespace

PageInk::PageInk(const io::Page& scan, GreyView mask)
    : tones(cell_ranges(scan.grey)),
      marks(cell_ranges(mask)),
      hue_steps(find_hue_steps(scan.colour, tones)) {
  ToneHistogram ranges;
  ToneHistogram lights;
  for (Index i = 0; i < tones.low.size(); ++i) {
    ranges.add(tones.range(i));
    lights.add(tones.high.values()[i]);
  }
  grain = ranges.quantile(0.2);
  darkest_paper = std::max(lights.quantile(0.75) / 2, 48);
  paper = paper_under(tones.high, stroke_cells, grain);
  wide_paper = paper_under(tones.high, shape_cells, grain);
  depth = usual_depth(*this);
  measure_strokes(scan.grey, mask, *this);
}

float edge_steepness(GreyView grey, Index y, Index x, Index outside) {
  const std::uint8_t* above = &grey.clamped(y - 1, 0);
  const std::uint8_t* row = &grey(y, 0);
  const std::uint8_t* below = &grey.clamped(y + 1, 0);
  const auto inside = [&](Index at) { return std::clamp<Index>(at, 0, grey.columns() - 1); };
  int steepest = 1;
  for (const Index at : {inside(outside), x}) {
    const int across = std::abs(row[inside(at + 1)] - row[inside(at - 1)]);
    const int down = std::abs(below[at] - above[at]);
    // Within 7% of five times the gradient's length.
    steepest = std::max(steepest, 5 * std::max(across, down) + 2 * std::min(across, down));
  }
  return float(steepest) / 10;
}

}  // namespace texelnet::extract
