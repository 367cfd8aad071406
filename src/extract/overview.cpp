#include "extract/overview.h"

#include "clean/colour_grid.h"
#include "extract/continuous_tones.h"
#include "extract/score.h"

namespace texelnet::extract {
namespace {

constexpr Index reduction = 4;

/// Pictures of this many cells in all are about as large as the network's view.
constexpr Index large_picture_cells = 2048;

bool is_picture(float probability) { return probability > 0.5F; }

/// Whether a square of 3 x 3 cells is wholly marked.
bool has_thick_marks(const PageInk& ink) {
  const GreyImage cores = lightest_around(ink.marks.high, 1);
  return std::ranges::any_of(cores.values(), is_text);
}

}  // namespace

bool Overview::is_needed(const Extraction& extraction, const PageInk& ink) {
  if (extraction.picture_cell != tone_cell || !extraction.takes_any_size) return false;
  return std::ranges::count_if(extraction.pictures.values(), is_picture) >= large_picture_cells ||
         has_thick_marks(ink);
}

Overview::Overview(const io::Page& scan, const RunNetwork& network)
    : page_{.grey = quarter_size(scan.grey), .colour = quarter_size(scan.colour)},
      found_(network(page_, false)),
      pictures_(divide_up(scan.grey.rows(), tone_cell), divide_up(scan.grey.columns(), tone_cell),
                mlp::ground_tone) {
  const GreyImage continuous = continuous_pictures(PageInk(page_, found_.mask), found_, {});
  if (continuous.empty()) return;
  for (Index y = 0; y < pictures_.rows(); ++y) {
    for (Index x = 0; x < pictures_.columns(); ++x) {
      if (is_picture(found_.pictures(y / reduction, x / reduction)))
        pictures_(y, x) = continuous(y / reduction, x / reduction);
    }
  }
}

bool Overview::clear_blots(Extraction& extraction, const PageInk& ink) const {
  if (!has_thick_marks(ink)) return false;
  const RunLabeller::Components all = label_runs(extraction.mask);
  bool has_cleared = false;
  for (Index i = 0; i < all.count(); ++i) {
    if (!is_blot(all[i], ink)) continue;
    for (const auto& [y, first, end] : all[i])
      std::fill_n(&extraction.mask(y, first), end - first, mlp::ground_tone);
    has_cleared = true;
  }
  return has_cleared;
}

void Overview::complete_pictures(Extraction& extraction, const PageInk& ink) const {
  const GreyImage near_marks = darkest_around(ink.marks.low, 2);
  GreyImage cells = pictures_;
  for (Index y = 0; y < cells.rows(); ++y) {
    for (Index x = 0; x < cells.columns(); ++x) {
      // The overview's cells are large, and only those wholly in a picture are nearly certain.
      if (is_text(near_marks(y, x)) || found_.pictures(y / reduction, x / reduction) < 0.85F)
        cells(y, x) = mlp::ground_tone;
    }
  }
  const auto cells_of = [&](const Run& run) {
    return extraction.pictures.row(run.y).subspan(run.first, run.end - run.first);
  };
  const RunLabeller::Components areas = label_runs(cells);
  for (Index i = 0; i < areas.count(); ++i) {
    Index known = 0;
    for (const Run& run : areas[i]) known += std::ranges::count_if(cells_of(run), is_picture);
    // The overview also takes panels for pictures, when it cannot make out their text.
    if (double(10 * known) < bounds(areas[i]).pixels) continue;
    for (const Run& run : areas[i]) std::ranges::fill(cells_of(run), 1);
  }
}

bool Overview::is_blot(std::span<const Run> runs, const PageInk& ink) const {
  // The counts are of every fourth pixel.
  Index pixels = 0;
  Index marked = 0;
  Index solid = 0;
  for (const auto& [y, first, end] : runs) {
    for (Index x = first; x < end; x += reduction) {
      ++pixels;
      marked += Index(is_text(found_.mask(y / reduction, x / reduction)));
      solid += Index(is_text(ink.marks.high(y / tone_cell, x / tone_cell)));
    }
  }
  if (3 * solid < pixels || 2 * marked > pixels) return false;
  Index open_ends = 0;
  for (const auto& [y, first, end] : runs)
    open_ends += Index(!has_edge(y, first)) + Index(!has_edge(y, end - 1));
  return 4 * open_ends > std::ssize(runs);
}

/// Looks at the reduced page, in which the dots of a halftone have merged.
bool Overview::has_edge(Index y, Index x) const {
  constexpr Index reach = 2;
  constexpr float least_step = 20;
  const auto colour = [&](Index down, Index across) {
    return clean::colour_at(page_,
                            std::clamp<Index>(y / reduction + down, 0, page_.grey.rows() - 1),
                            std::clamp<Index>(x / reduction + across, 0, page_.grey.columns() - 1));
  };
  return std::ranges::any_of(
      std::array{colour(0, -reach), colour(0, reach), colour(-reach, 0), colour(reach, 0)},
      [&](clean::Colour other) {
        return clean::colour_distance(other, colour(0, 0)) > least_step;
      });
}

}  // namespace texelnet::extract
