#pragma once

#include "io/image/image.h"

/// The steps that make a scan into a small, straight page. docs/clean.md describes them.
namespace texelnet::clean {

/// Red, green and blue from 0 to 255, and a weight, in one SIMD register.
using Colour = float __attribute__((vector_size(16)));
using Integers = int __attribute__((vector_size(16)));

constexpr Colour white{255, 255, 255, 1};

/// A page at a lower resolution. Its cells divide the page evenly.
using ColourGrid = Matrix<Colour>;

inline Colour to_colour(std::uint8_t tone) {
  return Colour{1, 1, 1, 0} * float(tone) + Colour{0, 0, 0, 1};
}
inline Colour to_colour(const Rgb& pixel) {
  return __builtin_convertvector((Integers{pixel[0], pixel[1], pixel[2], 1}), Colour);
}

inline Colour colour_at(const io::Page& page, Index y, Index x) {
  return page.colour.empty() ? to_colour(page.grey(y, x)) : to_colour(page.colour(y, x));
}

inline float luma_of(Colour colour) {
  return 0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2];
}

/// The largest difference in any channel.
inline float colour_distance(Colour a, Colour b) {
  const Colour gap = a > b ? a - b : b - a;
  return std::max({gap[0], gap[1], gap[2]});
}

inline void set_colour(io::Page& page, Index y, Index x, Colour colour) {
  const Colour raised = colour > 0 ? colour : Colour{};
  const Integers rounded =
      __builtin_convertvector((raised < white ? raised : white) + 0.5F, Integers);
  const auto byte = [&](int i) { return std::uint8_t(rounded[i]); };
  if (page.colour.empty()) {
    page.grey(y, x) = byte(0);
  } else {
    const Rgb pixel = page.colour(y, x) = {byte(0), byte(1), byte(2)};
    page.grey(y, x) = io::luma(pixel[0], pixel[1], pixel[2]);
  }
}

inline Rect whole(GreyView image) { return {0, 0, image.columns(), image.rows()}; }

/// A black page of this size, which is in colour if `like` is, and has its resolution.
io::Page page_like(const io::Page& like, Index width, Index height);
io::Page to_page(const ColourGrid& grid, const io::Page& like);

/// The mean of a part of the page in cells of about `side` pixels, each pixel counting
/// `weight(y, x)` times. The fourth channel is the cell's whole weight, which may be 0.
template <class Weight>
ColourGrid weighted_means(const io::Page& page, const Rect& part, Index side, Weight weight) {
  ColourGrid grid(divide_up(part.height, side), divide_up(part.width, side), Colour{});
  std::vector<Index> columns(part.width);
  for (Index x = 0; x < part.width; ++x)
    columns[x] = (2 * x + 1) * grid.columns() / (2 * part.width);
  for (Index y = 0; y < part.height; ++y) {
    Colour* row = &grid((2 * y + 1) * grid.rows() / (2 * part.height), 0);
    for (Index x = 0; x < part.width; ++x) {
      if (const float share = weight(part.y + y, part.x + x); share > 0)
        row[columns[x]] += share * colour_at(page, part.y + y, part.x + x);
    }
  }
  for (Colour& cell : grid.values()) {
    if (cell[3] > 0) cell /= Colour{cell[3], cell[3], cell[3], 1};
  }
  return grid;
}

ColourGrid means(const io::Page& page, const Rect& part, Index side);

/// Gives cells of no weight the colours of the nearest others, smoothly, and every cell the weight
/// 1. If all are empty, they become `fallback`.
void fill_empty_cells(ColourGrid& grid, Colour fallback);

/// A morphological closing: what is dark, and narrower than 2·radius + 1 cells, goes.
ColourGrid without_dark_details(ColourGrid grid, Index radius);

/// Row `y` of the grid when it is enlarged, bilinearly, to `row.size()` × `height`.
void enlarged_row(const ColourGrid& grid, Index y, Index height, std::span<Colour> row);

/// It reorders the values. 0 if there are none.
float quantile(std::vector<float>& values, double share);

/// Of each channel.
Colour median_colour(std::span<const Colour> colours);

}  // namespace texelnet::clean
