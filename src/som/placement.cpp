#include "som/placement.h"

#include <algorithm>

namespace texelnet::som {

void QualitySums::add(const Grid& grid, std::span<const Match> matches) {
  for (const Match& match : matches) {
    if (match.unit < 0) continue;
    ++count_;
    sums_.quantization_error += match.distance;
    if (match.second >= 0 && !grid.adjacent(match.unit, match.second)) ++sums_.topographic_error;
  }
}

Quality QualitySums::means() const {
  if (count_ == 0) return {};
  return {sums_.quantization_error / count_, sums_.topographic_error / count_};
}

Quality quality(const Grid& grid, std::span<const Match> matches) {
  QualitySums sums;
  sums.add(grid, matches);
  return sums.means();
}

std::vector<Index> count_hits(const Grid& grid, std::span<const Match> matches) {
  std::vector<Index> hits(grid.units());
  for (const Match& match : matches) {
    if (match.unit >= 0) ++hits[match.unit];
  }
  return hits;
}

std::vector<std::int32_t> winners_of(std::span<const Match> matches) {
  std::vector<std::int32_t> winners(matches.size());
  std::ranges::transform(matches, winners.begin(), &Match::unit);
  return winners;
}

}  // namespace texelnet::som
