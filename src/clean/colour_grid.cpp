#include "clean/colour_grid.h"

namespace texelnet::clean {
namespace {

/// Each cell becomes the `extreme` of those within `radius` in its row, and the result is
/// transposed, so that a second call does the columns.
template <class Extreme>
ColourGrid extreme_along_rows(const ColourGrid& grid, Index radius, Extreme extreme) {
  ColourGrid result(grid.columns(), grid.rows(), Colour{});
  for (Index y = 0; y < grid.rows(); ++y) {
    for (Index x = 0; x < grid.columns(); ++x) {
      Colour best = grid(y, x);
      for (Index i = std::max<Index>(x - radius, 0); i <= std::min(x + radius, grid.columns() - 1);
           ++i)
        best = extreme(best, grid(y, i));
      result(x, y) = best;
    }
  }
  return result;
}

}  // namespace

io::Page page_like(const io::Page& like, Index width, Index height) {
  return {GreyImage(height, width), like.resolution,
          like.colour.empty() ? ColourImage() : ColourImage(height, width)};
}

io::Page to_page(const ColourGrid& grid, const io::Page& like) {
  io::Page page = page_like(like, grid.columns(), grid.rows());
  for (Index y = 0; y < grid.rows(); ++y) {
    for (Index x = 0; x < grid.columns(); ++x) set_colour(page, y, x, grid(y, x));
  }
  return page;
}

ColourGrid means(const io::Page& page, const Rect& part, Index side) {
  return weighted_means(page, part, side, [](Index, Index) { return 1.0F; });
}

// The push-pull method: average what is known into ever coarser grids, and enlarge them into the
// holes.
void fill_empty_cells(ColourGrid& grid, Colour fallback) {
  const auto with_weight_one = [](Colour colour) {
    return Colour{colour[0], colour[1], colour[2], 1};
  };
  if (grid.size() == 1) {
    grid(0, 0) = with_weight_one(grid(0, 0)[3] > 0 ? grid(0, 0) : fallback);
    return;
  }
  ColourGrid coarse(divide_up(grid.rows(), 2), divide_up(grid.columns(), 2), Colour{});
  for (Index y = 0; y < grid.rows(); ++y) {
    for (Index x = 0; x < grid.columns(); ++x)
      coarse(y / 2, x / 2) += with_weight_one(grid(y, x)) * grid(y, x)[3];
  }
  for (Colour& cell : coarse.values()) {
    if (cell[3] > 0) cell /= Colour{cell[3], cell[3], cell[3], 1};
  }
  fill_empty_cells(coarse, fallback);
  std::vector<Colour> row(grid.columns());
  for (Index y = 0; y < grid.rows(); ++y) {
    enlarged_row(coarse, y, grid.rows(), row);
    for (Index x = 0; x < grid.columns(); ++x)
      grid(y, x) = with_weight_one(grid(y, x)[3] > 0 ? grid(y, x) : row[x]);
  }
}

ColourGrid without_dark_details(ColourGrid grid, Index radius) {
  for (int axis = 0; axis < 2; ++axis)
    grid = extreme_along_rows(grid, radius, [](Colour a, Colour b) { return a > b ? a : b; });
  for (int axis = 0; axis < 2; ++axis)
    grid = extreme_along_rows(grid, radius, [](Colour a, Colour b) { return a < b ? a : b; });
  return grid;
}

void enlarged_row(const ColourGrid& grid, Index y, Index height, std::span<Colour> row) {
  const auto position = [](Index pixel, float step, Index cells) {
    return std::clamp((float(pixel) + 0.5F) * step - 0.5F, 0.0F, float(cells - 1));
  };
  const float down = position(y, float(grid.rows()) / float(height), grid.rows());
  const auto top = Index(down);
  std::vector<Colour> mixed(grid.columns() + 1);
  for (Index x = 0; x < grid.columns(); ++x) {
    mixed[x] =
        grid(top, x) + (down - float(top)) * (grid.view().clamped(top + 1, x) - grid(top, x));
  }
  const float step = float(grid.columns()) / float(row.size());
  for (Index x = 0; x < std::ssize(row); ++x) {
    const float across = position(x, step, grid.columns());
    const auto left = Index(across);
    row[x] = mixed[left] + (across - float(left)) * (mixed[left + 1] - mixed[left]);
  }
}

float quantile(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + Index(share * double(values.size() - 1));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

Colour median_colour(std::span<const Colour> colours) {
  Colour median{0, 0, 0, 1};
  std::vector<float> values(colours.size());
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(colours, values.begin(), [&](Colour colour) { return colour[channel]; });
    median[channel] = quantile(values, 0.5);
  }
  return median;
}

}  // namespace texelnet::clean
