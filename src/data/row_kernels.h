#pragma once

#include "core/matrix.h"

/// SIMD loops over rows, for their preparation and for maps. Where a row meets a unit, the row's
/// missing cells are left out.
namespace texelnet::simd {

/// Rows that go through `Panels::multiply` together, so that they stay in the cache.
constexpr Index block_rows = 48;

/// Vectors laid out for a fast product: 16 side by side, column after column.
class Panels {
 public:
  static constexpr Index width = 16;

  /// Stores each vector less `origin`, unless that is empty.
  explicit Panels(MatrixView<const float> vectors, std::span<const float> origin = {});

  /// `products(y, v)` becomes the dot product of row y and vector v. Its rows are padded to a
  /// multiple of 16, with zeros.
  void multiply(MatrixView<const float> rows, Matrix<float>& products) const;

  /// The same, less half the squared length of v: the nearer v, the greater. The padding is
  /// minus infinity.
  void score(MatrixView<const float> rows, Matrix<float>& scores) const;

 private:
  Matrix<float> panels_;
  std::vector<float> biases_;
};

/// The greatest of a multiple of 16 scores; with `second`, a score that at least two reach.
float greatest(std::span<const float> scores, bool second);

/// The places of the scores that reach `threshold`, in order.
void find_at_least(std::span<const float> scores, float threshold, std::vector<int>& places);

float squared_distance(std::span<const float> row, std::span<const float> unit);

/// unit += rate · (row − unit).
void pull(std::span<const float> row, float rate, std::span<float> unit);

/// sums += factor · values.
void add_scaled(std::span<const float> values, float factor, std::span<float> sums);

/// Writes row − origin, and returns its squared length: NaN if a cell is missing.
float subtract(std::span<const float> row, std::span<const float> origin, std::span<float> to);

/// sums += row − origin, and counts += 1. With empty `counts`, no cell may be missing.
void accumulate(std::span<const float> row, std::span<const float> origin, std::span<double> sums,
                std::span<double> counts);

}  // namespace texelnet::simd
