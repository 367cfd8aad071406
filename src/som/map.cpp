#include "som/map.h"

#include <map>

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

Quality quality(const Grid& grid, std::span<const Match> matches) {
  Quality sums;
  double count = 0;
  for (const Match& match : matches) {
    if (match.unit < 0) continue;
    ++count;
    sums.quantization_error += match.distance;
    if (match.second >= 0 && !grid.adjacent(match.unit, match.second)) ++sums.topographic_error;
  }
  if (count == 0) return {};
  return {sums.quantization_error / count, sums.topographic_error / count};
}

std::vector<Index> count_hits(const Grid& grid, std::span<const Match> matches) {
  std::vector<Index> hits(grid.units());
  for (const Match& match : matches) {
    if (match.unit >= 0) ++hits[match.unit];
  }
  return hits;
}

std::vector<Index> majority_classes(const Grid& grid, std::span<const Match> matches,
                                    std::span<const Index> classes) {
  std::vector<std::map<Index, Index>> votes(grid.units());
  for (Index row = 0; row < std::ssize(matches); ++row) {
    if (matches[row].unit >= 0 && classes[row] >= 0) ++votes[matches[row].unit][classes[row]];
  }
  std::vector<Index> winners(grid.units(), -1);
  for (int unit = 0; unit < grid.units(); ++unit) {
    Index most = 0;
    for (const auto& [label, count] : votes[unit]) {
      if (count > most) std::tie(winners[unit], most) = std::pair(label, count);
    }
  }
  return winners;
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
