#pragma once

#include "data/row_kernels.h"
#include "som/backend.h"

namespace texelnet::som::cpu {

/// Finds nearest units on one thread. A product about the units' mean ranks them all; those that
/// its rounding could have misplaced are then measured directly.
class Search {
 public:
  /// The units must stay as they are while this lives.
  explicit Search(MatrixView<const float> units);

  /// `winner` fills in only a match's unit, and `distance` not its second.
  enum class Wanted { winner, distance, both_units };

  void match(MatrixView<const float> rows, Wanted wanted, std::span<Match> matches) const;

 private:
  float margin(float squared_length, float score) const;

  MatrixView<const float> units_;
  std::vector<float> origin_;
  simd::Panels panels_;
};

/// Any rows, on all threads.
std::vector<Match> search(const data::Rows& rows, const Matrix<float>& units, float power,
                          Search::Wanted wanted);

}  // namespace texelnet::som::cpu
