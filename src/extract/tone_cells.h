#pragma once

#include "core/matrix.h"

/// A page at an eighth of its size, on which the guard and the audit do most of their work.
namespace texelnet::extract {

constexpr int tone_cell = 8;

/// The pixels of a box of cells, as far as they lie on the page.
Rect pixels_of(const Rect& cells, GreyView page);

/// The darkest and the lightest tone of each cell.
struct CellRanges {
  GreyImage low, high;

  int range(Index i) const { return high.values()[i] - low.values()[i]; }
};

CellRanges cell_ranges(GreyView image);

/// For each cell, the widest range of any of the three channels, in a sample of its rows.
GreyImage colour_ranges(const ColourImage& image);

/// The means of 4 x 4 pixels. The last row and column are repeated to fill the squares.
GreyImage quarter_size(const GreyImage& image);
ColourImage quarter_size(const ColourImage& image);

/// The lightest and the darkest tone within `radius` along both axes.
GreyImage lightest_around(GreyImage cells, Index radius);
GreyImage darkest_around(GreyImage cells, Index radius);

/// The mean within `radius` along both axes, of the cells that there are.
GreyImage mean_around(const GreyImage& cells, Index radius);

}  // namespace texelnet::extract
