#include "som/map_task.h"

#include <fmt/core.h>

#include "core/processor.h"
#include "data/columns.h"
#include "data/principal_axes.h"

namespace texelnet::som {

Grid default_grid(Index rows) {
  const int side = int(std::ceil(std::sqrt(5 * std::sqrt(double(rows)))));
  return {side, side};
}

float default_radius(const Grid& grid) {
  return std::max({float(std::min(grid.width, grid.height)) / 2,
                   float(std::max(grid.width, grid.height)) / 4, 1.0F});
}

void require_room(const Grid& grid, Index columns) {
  constexpr double copies = 10;  // start and units twice; sums and counts, also in double
  require_memory(copies * sizeof(float) * double(grid.units()) * double(columns),
                 fmt::format("a {}x{} map of {} columns", grid.width, grid.height, columns));
}

Matrix<float> pca_start(const data::RowSet& rows, const Grid& grid) {
  const std::vector<float> mean = data::means(rows.columns());
  const data::PrincipalAxes found = data::principal_axes(rows, 2, 2000);
  const auto place = [](int at, int size) { return float(2 * at + 1 - size) * 2 / float(size); };
  Matrix<float> units(grid.units(), rows.width());
#pragma omp parallel for if (units.size() > 100'000)
  for (int unit = 0; unit < grid.units(); ++unit) {
    float major = place(unit % grid.width, grid.width);
    float minor = place(unit / grid.width, grid.height);
    if (grid.height > grid.width) std::swap(major, minor);
    for (Index x = 0; x < rows.width(); ++x) {
      units(unit, x) = mean[x] + (major * found.deviations[0] * found.axes(0, x) +
                                  minor * found.deviations[1] * found.axes(1, x));
    }
  }
  return units;
}

Matrix<float> rows_start(const data::RowSet& rows, Index units, std::uint64_t seed) {
  std::vector<Index> numbers(units);
  for (Index i = 0; i < units; ++i) numbers[i] = shuffled(i % rows.count(), rows.count(), seed);
  Matrix<float> picked = rows.pick(numbers);
  if (!data::any_missing(rows.columns(), rows.count())) return picked;
  for (Index i = 0; i < picked.size(); ++i) {
    if (std::isnan(picked.values()[i]))
      picked.values()[i] = float(rows.columns()[i % rows.width()].mean);
  }
  return picked;
}

Matrix<float> uniform_start(Index units, Index columns, std::uint64_t seed) {
  Matrix<float> start(units, columns);
  Random random(seed);
  std::ranges::generate(start.values(), [&] { return random.uniform(-0.5F, 0.5F); });
  return start;
}

}  // namespace texelnet::som
