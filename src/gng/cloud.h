#pragma once

#include "core/matrix.h"

namespace texelnet::gng {

/// Points as a file gives them, one a row.
struct Cloud {
  Matrix<double> points;
  Index dropped = 0;  ///< rows that were left out because they were not finite
};

/// Points in fp32, about the origin, each padded to `stride_of(dimensions)` floats.
struct Points {
  Matrix<float> values;
  int dimensions = 0;

  int count() const { return int(values.rows()); }
  bool operator==(const Points&) const = default;
};

/// Takes a cloud into the cube from -1 to 1, where fp32 serves any scale and offset.
struct Normalisation {
  std::vector<double> origin;
  double size = 1;  ///< a power of two

  static Normalisation around(const Cloud& cloud);

  /// Throws if the cloud has other dimensions, or lies so far outside that distances overflow.
  Points apply(const Cloud& cloud) const;
  Matrix<double> restore(const Matrix<float>& positions) const;

  bool operator==(const Normalisation&) const = default;
};

}  // namespace texelnet::gng
