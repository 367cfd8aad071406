#pragma once

#include "core/matrix.h"
#include "gng/steps.h"

namespace texelnet::gng {

/// Finds the two nearest nodes by measuring them all, with SIMD along the nodes.
class Scan {
 public:
  /// `cells` has a padded position for each of `capacity` slots, and must outlive this.
  Scan(const float* cells, int capacity, int dimensions);

  Winners nearest(const float* point) const;

  void moved(int node);
  void added(int node, int /*near*/) { moved(node); }
  void removed(int node) { moved(node); }
  static bool is_worn() { return false; }

  static constexpr int block = 32;

 private:
  const float* cells_;
  int dimensions_, used_ = 0;
  Matrix<float> blocks_;  ///< a row for each dimension of each block of nodes
};

}  // namespace texelnet::gng
