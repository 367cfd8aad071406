#include "data/standardisation.h"

#include <cmath>

namespace texelnet::data {

Standardisation standardise(Matrix<float>& values, Index rows) {
  const Index columns = values.columns();
  Standardisation scaling{std::vector<double>(columns), std::vector<double>(columns)};
  for (Index row = 0; row < rows; ++row) {  // Welford's update
    for (Index x = 0; x < columns; ++x) {
      const double change = values(row, x) - scaling.mean[x];
      scaling.mean[x] += change / double(row + 1);
      scaling.deviation[x] += change * (values(row, x) - scaling.mean[x]);
    }
  }
  for (double& deviation : scaling.deviation) {
    deviation = deviation > 0 ? std::sqrt(deviation / double(rows)) : 1;
  }
  for (Index row = 0; row < values.rows(); ++row) {
    for (Index x = 0; x < columns; ++x) {
      values(row, x) = float((values(row, x) - scaling.mean[x]) / scaling.deviation[x]);
    }
  }
  return scaling;
}

}  // namespace texelnet::data
