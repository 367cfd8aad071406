#pragma once

#include <string>

#include "data/preparation.h"
#include "som/backend.h"

namespace texelnet::som {

/// A trained self-organising map.
struct Map {
  Grid grid;
  Matrix<float> units;  ///< among the prepared rows
  data::Preparation preparation;
  data::Inputs inputs;
  std::vector<Index> hits;          ///< the training rows that each unit won
  std::vector<std::string> labels;  ///< each unit's commonest label, if the rows had any
  Index clusters = 0;               ///< that an estimator joins the units into; 0 for none

  bool operator==(const Map&) const = default;
};

/// Over the rows that have a unit.
struct Quality {
  double quantization_error = 0;  ///< the mean distance to the nearest unit
  double topographic_error = 0;   ///< the share whose two nearest units are not adjacent
};

Quality quality(const Grid& grid, std::span<const Match> matches);

std::vector<Index> count_hits(const Grid& grid, std::span<const Match> matches);

/// The commonest class among the rows of each unit, the first of equals; -1 with none. A row of
/// class -1 has no vote.
std::vector<Index> majority_classes(const Grid& grid, std::span<const Match> matches,
                                    std::span<const Index> classes);

/// The mean distance from each unit to those adjacent to it, in the p-norm of `power`.
std::vector<float> u_matrix(const Grid& grid, const Matrix<float>& units, float power = euclidean);

/// Ward's clusters, each one connected piece of the map, numbered from 0 in the order of their
/// first units.
std::vector<Index> cluster_units(const Grid& grid, const Matrix<float>& units, Index clusters);

}  // namespace texelnet::som
