#include "som/map.h"

#include "data/row_kernels.h"
#include "som/reference.h"

namespace texelnet::som {

std::vector<int> Grid::neighbours(int unit) const {
  std::vector<int> found;
  for (int down = -1; down <= 1; ++down) {
    for (int across = -1; across <= 1; ++across) {
      const int other =
          (unit / width + down + height) % height * width + (unit % width + across + width) % width;
      if (other != unit && adjacent(unit, other) && std::ranges::count(found, other) == 0) {
        found.push_back(other);
      }
    }
  }
  return found;
}

void blend_units(Map& map, const Matrix<float>& means, std::span<const double> new_hits,
                 Neighbourhood::At weights) {
  const Grid& grid = map.grid;
#pragma omp parallel for
  for (int unit = 0; unit < grid.units(); ++unit) {
    double fresh = 0;
    double old = 0;
    for (int y = 0; y < grid.height; ++y) {
      if (!weights.reaches(grid.squared_span(0, y - unit / grid.width))) continue;
      for (int other = y * grid.width; other < (y + 1) * grid.width; ++other) {
        const double weight = weights.weight(grid.squared_distance(unit, other));
        fresh += weight * new_hits[other];
        old += weight * double(map.hits[other]);
      }
    }
    if (fresh > 0) simd::pull(means.row(unit), float(fresh / (fresh + old)), map.units.row(unit));
    if (map.preparation.unit_length) data::normalise(map.units.row(unit));
  }
}

std::vector<float> u_matrix(const Grid& grid, const Matrix<float>& units, float power) {
  std::vector<float> distances(grid.units());
#pragma omp parallel for
  for (int unit = 0; unit < grid.units(); ++unit) {
    const std::vector<int> around = grid.neighbours(unit);
    double sum = 0;
    for (const int other : around) {
      sum += reference::distance(units.row(unit), units.row(other), power);
    }
    distances[unit] = around.empty() ? 0 : float(sum / double(around.size()));
  }
  return distances;
}

}  // namespace texelnet::som
