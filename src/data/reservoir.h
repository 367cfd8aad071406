#pragma once

#include "core/random.h"
#include "data/rows.h"

namespace texelnet::data {

/// An even random sample of rows that come one by one (Vitter's algorithm R). While all of them
/// fit, it has all, in their order.
class Reservoir {
 public:
  Reservoir(Index capacity, Index columns, Random random)
      : capacity_(capacity), random_(random), rows_(0, columns) {}

  /// The place at which the row is kept for now, or -1.
  Index offer(const Rows& rows, Index row) {
    const Index place = offered_ < capacity_ ? offered_ : random_.below(offered_ + 1);
    if (++offered_ <= capacity_) rows_.keep_rows(offered_);
    if (place >= capacity_) return -1;
    rows.read(row, rows_.row(place));
    return place;
  }

  Index offered() const { return offered_; }
  Matrix<float>& rows() { return rows_; }

 private:
  Index capacity_, offered_ = 0;
  Random random_;
  Matrix<float> rows_;
};

}  // namespace texelnet::data
