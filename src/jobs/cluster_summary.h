#pragma once

#include "data/reservoir.h"
#include "som/map.h"

namespace texelnet::jobs {

/// Each sample's rows in each cluster, and each cluster's medians, in bounded memory.
class ClusterSummary {
 public:
  /// `of_units` has each unit's cluster. Without `columns`, there are no medians.
  ClusterSummary(std::vector<Index> of_units, Index samples, Index columns);

  void add(Index sample, const data::Rows& rows, std::span<const som::Match> matches);

  /// A row for each sample, and a column for each cluster.
  const Matrix<Index>& counts() const { return counts_; }

  /// Of the rows that have a cluster; NaN for a sample with none.
  Matrix<double> shares() const;

  /// A row for each cluster; NaN where it has no value. They are exact for a cluster of up to
  /// `median_rows` rows, and else those of a random sample of so many.
  Matrix<double> medians();
  Index median_rows() const { return median_rows_; }

 private:
  std::vector<Index> of_units_;
  Matrix<Index> counts_;
  Index columns_, median_rows_;
  std::vector<data::Reservoir> reservoirs_;
};

}  // namespace texelnet::jobs
