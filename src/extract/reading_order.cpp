#include "extract/reading_order.h"

namespace texelnet::extract {
namespace {

using Regions = std::span<TextRegion>;
using Interval = std::pair<Index, Index>;

/// Boxes are shrunk a little, because those of a slanted page overlap.
Interval extent_of(const TextRegion& region, bool across) {
  const Rect& box = region.box;
  const auto [first, length] = across ? Interval(box.x, box.width) : Interval(box.y, box.height);
  const Index slack = std::min(region.lines[0].height, length) / 4;
  return {first + slack, first + length - slack};
}

/// Sorts the regions along one axis, and cuts them wherever none lies across.
std::vector<Regions> cut_at_gaps(Regions regions, bool across) {
  std::ranges::stable_sort(regions, {}, [&](const TextRegion& r) { return extent_of(r, across); });
  std::vector<Regions> parts;
  Index end = 0;
  for (TextRegion& region : regions) {
    const auto [first, last] = extent_of(region, across);
    if (parts.empty() || first >= end) parts.emplace_back(&region, 0);
    parts.back() = {parts.back().data(), parts.back().size() + 1};
    end = std::max(end, last);
  }
  return parts;
}

/// Adds the regions' extents to some that are sorted and apart, and merges those that overlap.
std::vector<Interval> with_columns_of(Regions regions, std::vector<Interval> columns) {
  for (const TextRegion& region : regions) columns.push_back(extent_of(region, true));
  std::ranges::sort(columns);
  std::vector<Interval> merged;
  for (const Interval& column : columns) {
    if (merged.empty() || column.first >= merged.back().second) merged.push_back(column);
    merged.back().second = std::max(merged.back().second, column.second);
  }
  return merged;
}

/// Paragraphs of two columns may end at one height. Such strips stay together.
std::vector<Regions> cut_into_bands(Regions regions) {
  std::vector<Regions> bands;
  std::vector<Interval> columns;
  for (const Regions strip : cut_at_gaps(regions, false)) {
    // A paragraph alone may open a column whose neighbour starts lower down, under a picture.
    const bool had_columns =
        columns.size() > 1 || (!bands.empty() && bands.back().back().lines.size() > 2);
    columns = with_columns_of(strip, std::move(columns));
    if (had_columns && columns.size() > 1) {
      bands.back() = {bands.back().data(), bands.back().size() + strip.size()};
    } else {
      bands.push_back(strip);
      columns = with_columns_of(strip, {});
    }
  }
  return bands;
}

}  // namespace

void sort_for_reading(std::span<TextRegion> regions) {
  for (std::vector<Regions> open{regions}; !open.empty();) {
    const Regions part = open.back();
    open.pop_back();
    // Bands come first, so that a page number over the right column is still read first.
    std::vector<Regions> pieces = cut_into_bands(part);
    if (pieces.size() == 1) pieces = cut_at_gaps(part, true);
    if (pieces.size() > 1) {
      open.insert(open.end(), pieces.begin(), pieces.end());
    } else {
      std::ranges::stable_sort(part, {}, [](const TextRegion& region) { return region.box.y; });
    }
  }
}

}  // namespace texelnet::extract
