#pragma once

#include <map>
#include <string>

#include "data/preparation.h"
#include "som/backend.h"

namespace texelnet::som {

/// How units are joined into clusters. Ward's clusters are each one connected piece of the map.
/// Average linkage looks only at the units' vectors, and keeps large populations whole.
enum class Linkage { ward, average };
inline constexpr std::array linkage_names{"ward", "average"};

/// A trained self-organising map.
struct Map {
  Grid grid;
  Matrix<float> units;  ///< among the prepared rows
  data::Preparation preparation;
  data::Inputs inputs;
  std::vector<Index> hits;          ///< the training rows that each unit won
  std::vector<std::string> labels;  ///< each unit's commonest label, if the rows had any
  Index clusters = 0;               ///< that an estimator joins the units into; 0 for none
  Linkage linkage = Linkage::ward;
  /// For each unit, its training rows of each label. Empty without labels, and in older files.
  std::vector<std::map<std::string, Index>> label_counts;

  bool operator==(const Map&) const = default;
};

/// The mean distance from each unit to those adjacent to it, in the p-norm of `power`.
std::vector<float> u_matrix(const Grid& grid, const Matrix<float>& units, float power = euclidean);

/// Each unit's cluster, numbered from 0 in the order of their first units.
std::vector<Index> cluster_units(const Grid& grid, const Matrix<float>& units, Index clusters,
                                 Linkage linkage = Linkage::ward);

/// The minimum spanning tree of the units, as pairs in which the first has been reached before.
std::vector<std::pair<int, int>> spanning_tree(const Matrix<float>& units);

/// One step of mini-batch training. `means` are the units after a batch epoch on some new rows, of
/// which each unit won `new_hits`. A unit moves there by the new rows' share of all that reach it.
void blend_units(Map& map, const Matrix<float>& means, std::span<const double> new_hits,
                 Neighbourhood::At weights);

}  // namespace texelnet::som
