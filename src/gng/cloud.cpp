#include "gng/cloud.h"

#include <fmt/core.h>

#include <cfloat>

#include "core/error.h"
#include "gng/rule.h"

namespace texelnet::gng {

Normalisation Normalisation::around(const Cloud& cloud) {
  const Matrix<double>& points = cloud.points;
  Normalisation normalisation;
  double reach = 0;
  for (Index x = 0; x < points.columns(); ++x) {
    double low = DBL_MAX;
    double high = -DBL_MAX;
    for (Index y = 0; y < points.rows(); ++y) {
      low = std::min(low, points(y, x));
      high = std::max(high, points(y, x));
    }
    normalisation.origin.push_back(low / 2 + high / 2);
    reach = std::max(reach, high / 2 - low / 2);
  }
  if (reach > 0)
    normalisation.size = std::ldexp(1, std::min(std::ilogb(reach) + 1, DBL_MAX_EXP - 1));
  return normalisation;
}

Points Normalisation::apply(const Cloud& cloud) const {
  const auto dimensions = int(origin.size());
  if (cloud.points.columns() != dimensions) {
    throw Error(fmt::format("the points have {} dimensions, but the graph has {}",
                            cloud.points.columns(), dimensions));
  }
  Points entered{{cloud.points.rows(), stride_of(dimensions)}, dimensions};
  for (Index y = 0; y < cloud.points.rows(); ++y) {
    for (int x = 0; x < dimensions; ++x) {
      const double value = (cloud.points(y, x) - origin[x]) / size;
      if (std::abs(value) > 1e6)
        throw Error("the points lie a million times the graph's size away");
      entered.values(y, x) = float(value);
    }
  }
  return entered;
}

Matrix<double> Normalisation::restore(const Matrix<float>& positions) const {
  Matrix<double> left(positions.rows(), std::ssize(origin));
  for (Index y = 0; y < left.rows(); ++y) {
    for (Index x = 0; x < left.columns(); ++x) left(y, x) = origin[x] + size * positions(y, x);
  }
  return left;
}

}  // namespace texelnet::gng
