#include "extract/guard.h"

#include "extract/colour_guard.h"
#include "extract/continuous_tones.h"
#include "extract/score.h"

namespace texelnet::extract {
namespace {

// These depths are shares of that of the page's usual ink. A mark is outlined at the first. It is
// doubtful from the second on if it is crisp, and certain from the third if it is crisp nearly all
// round, or from the fourth if it is sharp.
constexpr float outline_depth = 0.35F, doubtful_depth = 0.4F, crisp_depth = 0.6F, full_depth = 0.8F;

// The widest edges that count as crisp and as sharp, as multiples of the usual ink's.
constexpr float crisp_blur = 1.2F, sharp_blur = 1.4F;

/// A solid shape is at least this deep, which a tinted band or a shadow is not.
constexpr float least_solid_depth = 0.55F;

/// What is known of a component, as means over its runs.
struct MarkMeasures {
  float depth = 0;         ///< of a run's darkest pixel
  float mean_depth = 0;    ///< of its pixels
  float in_picture = 0;    ///< the share of its pixels
  float sharp = 0;         ///< the share of run ends that are sharp, or go on into the mask
  float crisp = 0;         ///< the share of run ends that are crisp
  Index around_marks = 0;  ///< run ends at marks of another tone, whose ground this then is
};

bool touches_border(const Blob& box, GreyView image) {
  return box.left == 0 || box.top == 0 || box.right == image.columns() ||
         box.bottom == image.rows();
}

class MarkSearch {
 public:
  MarkSearch(GreyView grey, GreyView mask, const PageInk& ink)
      : grey_(grey), mask_(mask), ink_(ink), near_marks_(darkest_around(ink.marks.low, 1)) {}

  void find_strokes(const GreyImage& pictures, std::vector<MissedMark>& marks) const {
    const float outline = outline_depth * ink_.depth;
    const RunLabeller::Components all = unmarked_below(levels(ink_.paper, outline));
    const double least_pixels =
        std::clamp(0.5F * ink_.stroke_width * ink_.stroke_width, 4.0F, 12.0F);
    for (Index i = 0; i < all.count(); ++i) {
      const Blob box = bounds(all[i]);
      if (box.pixels < least_pixels) continue;
      const auto length = float(std::max(box.width(), box.height()));
      if (touches_border(box, grey_) && length > 20 * ink_.stroke_width) continue;
      const MarkMeasures is =
          measure(all[i], pictures, ink_.paper, ink_.edge_width, doubtful_depth * ink_.depth);
      if (is.in_picture > 0.3F || 2 * is.around_marks > std::ssize(all[i])) continue;
      const bool is_certain = (is.depth >= full_depth * ink_.depth && is.sharp >= 0.6F) ||
                              (is.depth >= crisp_depth * ink_.depth && is.crisp >= 0.8F);
      if (is_certain || (is.depth >= doubtful_depth * ink_.depth && is.crisp >= 0.6F))
        marks.push_back({box, outline_of(all[i], ink_.paper, is.depth), is_certain});
    }
  }

  /// Shapes so thick that the paper's estimate follows them: headlines, bars and filled boxes.
  void find_solids(const GreyImage& pictures, std::vector<MissedMark>& marks) const {
    const float least_depth = std::max(least_solid_depth, full_depth * ink_.depth);
    if (!has_unmarked_solid(pictures, least_depth)) return;
    const RunLabeller::Components all =
        unmarked_below(levels(ink_.wide_paper, least_depth * 0.65F));
    for (Index i = 0; i < all.count(); ++i) {
      const Blob box = bounds(all[i]);
      const auto thickness = float(box.pixels / double(std::max(box.width(), box.height())));
      if (thickness < tone_cell || touches_border(box, grey_)) continue;
      const MarkMeasures is = measure(all[i], pictures, ink_.wide_paper,
                                      std::max(ink_.edge_width, thickness / 8), least_depth);
      constexpr Index most_around_marks = 12;  // Filling the shape in would swallow them.
      if (is.in_picture < 0.1F && is.around_marks <= most_around_marks && is.sharp >= 0.7F &&
          is.mean_depth >= std::max(least_depth, 0.85F * is.depth)) {
        marks.push_back({box, outline_of(all[i], ink_.wide_paper, is.depth), true});
      }
    }
  }

 private:
  /// A quick look at the cells, which spares most pages the search.
  bool has_unmarked_solid(const GreyImage& pictures, float depth) const {
    GreyImage cells = levels(ink_.wide_paper, depth);
    for (Index i = 0; i < cells.size(); ++i) {
      const bool is_solid = ink_.paper.values()[i] < cells.values()[i] &&
                            !is_text(ink_.marks.high.values()[i]) &&
                            (pictures.empty() || !is_text(pictures.values()[i]));
      cells.values()[i] = is_solid ? mlp::text_tone : mlp::ground_tone;
    }
    return std::ranges::any_of(components(cells),
                               [&](const Blob& box) { return !touches_border(box, cells); });
  }

  /// For each cell, the tone at that depth, but clear of the paper's grain.
  GreyImage levels(GreyImage paper, float depth) const {
    std::array<std::uint8_t, 256> level{};
    for (int tone = 0; tone < 256; ++tone)
      level[tone] = std::uint8_t(std::clamp<int>(tone - ink_.grain, 0, ink_.tone_at(depth, tone)));
    for (std::uint8_t& tone : paper.values()) tone = level[tone];
    return paper;
  }

  /// The pixels that are darker than their cell's level, and not in the mask or next to it.
  RunLabeller::Components unmarked_below(const GreyImage& levels) const {
    const Index width = grey_.columns();
    std::vector<std::uint8_t> buffers(3 * (width + tone_cell), mlp::ground_tone);
    std::uint8_t* level = buffers.data();
    std::uint8_t* near = level + width + tone_cell + 1;
    std::uint8_t* found = near + width + 1;
    RunLabeller labeller;
    for (Index y = 0; y < grey_.rows(); ++y) {
      if (y % tone_cell == 0) {
        for (Index x = 0; const std::uint8_t tone : levels.row(y / tone_cell))
          std::fill_n(level + tone_cell * x++, tone_cell, tone);
      }
      const std::uint8_t* above = &mask_.clamped(y - 1, 0);
      const std::uint8_t* below = &mask_.clamped(y + 1, 0);
      const std::uint8_t* own = &mask_(y, 0);
      const std::uint8_t* tones = &grey_(y, 0);
      for (Index x = 0; x < width; ++x) near[x] = above[x] & own[x] & below[x];
      for (Index x = 0; x < width; ++x) {
        found[x] =
            std::uint8_t((tones[x] < level[x] ? 0 : 255) | ~(near[x - 1] & near[x] & near[x + 1]));
      }
      labeller.add_row(y, {found, std::size_t(width)});
    }
    return labeller.finish();
  }

  /// The mean tone of the mask's pixels just beyond the end of a run; -1 unless the mask ended it.
  int marked_tone(Index y, Index outside, Index step) const {
    const Index column = std::clamp<Index>(outside, 0, grey_.columns() - 1) / tone_cell;
    if (!is_text(near_marks_(y / tone_cell, column))) return -1;
    int sum = 0;
    int count = 0;
    for (Index ahead = 0; ahead < 5 && (ahead < 2 || count > 0); ++ahead) {
      const Index x = outside + ahead * step;
      for (Index row = y - 1; row <= y + 1; ++row) {
        if (!is_text(mask_.clamped(row, x))) continue;
        sum += grey_.clamped(row, x);
        ++count;
      }
    }
    return count == 0 ? -1 : sum / count;
  }

  /// Edges are left unmeasured if the depth is under `least_depth`.
  MarkMeasures measure(std::span<const Run> runs, const GreyImage& pictures, const GreyImage& paper,
                       float edge_width, float least_depth) const {
    // A sample of the runs says as much as all of them.
    constexpr std::size_t most_runs = 128;
    const std::size_t stride = (runs.size() / most_runs) | 1U;
    const auto paper_at = [&](Index y, Index x) {
      return int(paper(y / tone_cell, x / tone_cell));
    };
    MarkMeasures is;
    float pixels = 0;
    for (std::size_t i = 0; i < runs.size(); i += stride) {
      const auto [y, first, end] = runs[i];
      int darkest = 255;
      int sum = 0;
      for (const std::uint8_t tone : grey_.row(y).subspan(first, end - first)) {
        darkest = std::min<int>(darkest, tone);
        sum += tone;
      }
      const Index middle = (first + end) / 2;
      const auto length = float(end - first);
      pixels += length;
      is.depth += length * ink_.depth_of(darkest, paper_at(y, middle));
      is.mean_depth += length * ink_.depth_of(sum / (end - first), paper_at(y, middle));
      if (!pictures.empty() && is_text(pictures(y / tone_cell, middle / tone_cell)))
        is.in_picture += length;
    }
    for (float* sum : {&is.depth, &is.mean_depth, &is.in_picture}) *sum /= pixels;
    if (is.depth < least_depth) return is;

    float ends = 0;
    for (std::size_t i = 0; i < runs.size(); i += stride) {
      // Edges lie at half the mark's own depth, inside any halo.
      auto [y, first, end] = runs[i];
      const int ground = paper_at(y, (first + end) / 2);
      const int level = ink_.tone_at(is.depth / 2, ground);
      while (first < end && grey_(y, first) >= level) ++first;
      while (first < end && grey_(y, end - 1) >= level) --end;
      if (first == end) continue;
      ends += 2;
      const float steepness = float(ground - ink_.tone_at(is.depth, ground)) / edge_width;
      for (const auto& [x, step] : {std::pair(first, -1), {end - 1, 1}}) {
        if (const int tone = marked_tone(y, x + step, step); tone >= 0) {
          const float ratio = ink_.depth_of(tone, ground) / is.depth;
          const bool goes_on = ratio > 0.6F && ratio < 1.3F;
          is.sharp += goes_on ? 1 : 0;
          is.around_marks += goes_on ? 0 : Index(stride);
          continue;
        }
        const float blur = steepness / edge_steepness(grey_, y, x, x + step);
        is.sharp += blur <= sharp_blur ? 1 : 0;
        is.crisp += blur <= crisp_blur ? 1 : 0;
      }
    }
    for (float* sum : {&is.sharp, &is.crisp}) *sum /= std::max(ends, 1.0F);
    return is;
  }

  /// The pixels at a little under half the mark's depth, up to the mask.
  std::vector<Run> outline_of(std::span<const Run> runs, const GreyImage& paper,
                              float depth) const {
    std::vector<Run> kept;
    for (const Run& run : runs) {
      const int level = ink_.tone_at(
          0.45F * depth, paper(run.y / tone_cell, (run.first + run.end) / 2 / tone_cell));
      const int end = std::min(run.end + 1, int(grey_.columns()));
      for (int y = std::max(run.y - 1, 0); y < std::min(run.y + 2, int(grey_.rows())); ++y) {
        const std::uint8_t* tones = &grey_(y, 0);
        for (int x = std::max(run.first - 1, 0); x < end; ++x) {
          const int first = x;
          while (x < end && tones[x] < level) ++x;
          if (x > first) kept.push_back({y, first, x});
        }
      }
    }
    return kept;
  }

  GreyView grey_, mask_;
  const PageInk& ink_;
  GreyImage near_marks_;  ///< black in the cells with some of the mask, and around them
};

}  // namespace

std::vector<MissedMark> find_missed_marks(const io::Page& scan, const Extraction& extraction,
                                          const PageInk& ink, const GreyImage& large_pictures) {
  GreyImage pictures = continuous_pictures(ink, extraction, large_pictures);
  std::vector<MissedMark> marks;
  const MarkSearch search(scan.grey, extraction.mask, ink);
  search.find_strokes(pictures, marks);
  if (!ink.hue_steps.empty()) find_missed_hues(scan, ink, pictures, marks);

  // An overview cannot see small print, but it would have seen a solid shape.
  if (pictures.empty()) pictures = large_pictures;
  for (Index i = 0; i < large_pictures.size(); ++i)
    pictures.values()[i] = std::min(pictures.values()[i], large_pictures.values()[i]);
  search.find_solids(pictures, marks);
  return marks;
}

void paint(const MissedMark& mark, GreyImage& mask) {
  for (const Run& run : mark.runs)
    std::fill_n(&mask(run.y, run.first), run.end - run.first, mlp::text_tone);
}

}  // namespace texelnet::extract
