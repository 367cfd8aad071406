#pragma once

#include <cstdint>
#include <span>

#include "som/grid.h"

/// Where rows lie on a map, and how well it fits them.
namespace texelnet::som {

/// The two units nearest to a row; of equally near ones, the first. A row whose cells are all
/// missing has neither, and with one unit there is no second.
struct Match {
  std::int32_t unit = -1, second = -1;
  float distance = 0;  ///< to `unit`, over the cells that are there
};

/// Over the rows that have a unit.
struct Quality {
  double quantization_error = 0;  ///< the mean distance to the nearest unit
  double topographic_error = 0;   ///< the share whose two nearest units are not adjacent
};

Quality quality(const Grid& grid, std::span<const Match> matches);

/// The same for rows that come a piece at a time.
class QualitySums {
 public:
  void add(const Grid& grid, std::span<const Match> matches);
  Quality means() const;

 private:
  Quality sums_;
  double count_ = 0;
};

std::vector<Index> count_hits(const Grid& grid, std::span<const Match> matches);

/// The nearest unit of each match.
std::vector<std::int32_t> winners_of(std::span<const Match> matches);

/// All that a training tells of its rows.
struct Placement {
  std::vector<std::int32_t> winners;
  std::vector<Index> hits;
  Quality quality;
};

}  // namespace texelnet::som
