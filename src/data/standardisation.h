#pragma once

#include <vector>

#include "core/matrix.h"

namespace texelnet::data {

/// value = mean + deviation · standard, for each column.
struct Standardisation {
  std::vector<double> mean, deviation;
};

/// Gives each column a mean of 0 and a deviation of 1 over its first `rows` rows.
Standardisation standardise(Matrix<float>& values, Index rows);

}  // namespace texelnet::data
