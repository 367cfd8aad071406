#include "data/principal_axes.h"

#include <Eigen/Eigenvalues>

#include "core/random.h"

namespace texelnet::data {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr Index max_sample_cells = Index{1} << 24;

Dense centred_sample(const RowSet& rows, Index wanted) {
  const Index count =
      std::min({rows.count(), wanted, std::max<Index>(max_sample_cells / rows.width(), 16)});
  std::vector<Index> numbers(count);
  for (Index i = 0; i < count; ++i)
    numbers[i] = count == rows.count() ? i : shuffled(i, rows.count(), 0);
  const Matrix<float> picked = rows.pick(numbers);
  const std::vector<float> mean = means(rows.columns());
  return Dense::NullaryExpr(count, rows.width(), [&](Index y, Index x) {
    return std::isnan(picked(y, x)) ? 0 : double(picked(y, x)) - mean[x];
  });
}

/// Turns the rows of `vectors` into the orthonormal axes of the space that they span,
/// longest first, and returns the lengths. Directions too short to be told from rounding become
/// zero.
Eigen::VectorXd orthonormalise(Dense& vectors) {
  const Eigen::SelfAdjointEigenSolver<Dense> solver(Dense(vectors * vectors.transpose()));
  Eigen::VectorXd lengths = solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt();
  Dense turn = solver.eigenvectors().rowwise().reverse().transpose();
  const double shortest = 1e-7 * lengths[0];
  for (Index i = 0; i < lengths.size(); ++i) {
    if (lengths[i] <= shortest) lengths[i] = 0;
    turn.row(i) *= lengths[i] > 0 ? 1 / lengths[i] : 0;
  }
  vectors = Dense(turn * vectors);
  return lengths;
}

}  // namespace

// Subspace iteration, with some spare vectors so that the last wanted ones converge too.
PrincipalAxes principal_axes(const RowSet& rows, Index count, Index sample) {
  const Dense data = centred_sample(rows, sample);
  Random random(0);
  Dense axes = Dense::NullaryExpr(count + count / 4 + 6, data.cols(),
                                  [&] { return double(random.normal()); });
  Eigen::VectorXd lengths;
  for (int round = 0; round < 5; ++round) {
    Dense scores = axes * data.transpose();
    orthonormalise(scores);
    axes = scores * data;
    lengths = orthonormalise(axes);
  }

  PrincipalAxes result{{count, data.cols()}, std::vector<float>(count)};
  for (Index i = 0; i < count; ++i) {
    Index largest = 0;
    axes.row(i).cwiseAbs().maxCoeff(&largest);
    const double sign = axes(i, largest) < 0 ? -1 : 1;
    for (Index x = 0; x < data.cols(); ++x) result.axes(i, x) = float(sign * axes(i, x));
    result.deviations[i] = float(lengths[i] / std::sqrt(double(data.rows())));
  }
  return result;
}

}  // namespace texelnet::data
