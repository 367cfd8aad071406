#pragma once

#include "core/matrix.h"
#include "som/grid.h"

namespace texelnet::som::cpu {

/// Spreads the sums of the units that won rows over their neighbourhoods, for a batch epoch.
class Smoothing {
 public:
  /// `sums` has a row for each unit, and must outlive this.
  Smoothing(const Grid& grid, Neighbourhood::At weights, MatrixView<const float> sums,
            std::span<const char> has_won);

  /// Units that `tile` does together.
  static constexpr int tile_units = 8;

  /// The smoothed sums of the units from `first` on. Each costs an addition for every winner in its
  /// reach.
  Matrix<float> tile(int first) const;

  /// Those of the units in column `x`. Each costs a few additions for every step of the radius.
  Matrix<float> column(int x) const;

  /// Whether the map is so large, and has so many winners, that `column` is much the quicker.
  bool prefers_columns() const;

 private:
  /// A unit of some row, as seen from one place.
  struct Source {
    int x;
    float across, weight;
  };

  std::vector<Source> sources_by_distance(float place, int row) const;
  void spread_row(int row, std::span<const Source> sources, int parity, Matrix<float>& to) const;

  Grid grid_;
  Neighbourhood::At weights_;
  MatrixView<const float> sums_;
  std::span<const char> has_won_;
  std::vector<std::vector<int>> winners_;  ///< the x of those in each row of the grid
  std::vector<float> row_weights_;         ///< for each distance in rows that is within reach
};

}  // namespace texelnet::som::cpu
