#include "data/principal_axes.h"

#include <Eigen/Eigenvalues>

#include "core/random.h"

namespace texelnet::data {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr Index max_sample_cells = Index{1} << 24;

auto mapped(const Matrix<double>& matrix) {
  return Eigen::Map<const Dense>(matrix.values().data(), matrix.rows(), matrix.columns());
}

Matrix<double> unmapped(const Dense& dense) {
  Matrix<double> matrix(dense.rows(), dense.cols());
  std::copy_n(dense.data(), dense.size(), matrix.values().begin());
  return matrix;
}

class HostSample final : public CentredSample {
 public:
  explicit HostSample(Dense cells) : cells_(std::move(cells)) {}

  Matrix<double> project(const Matrix<double>& axes) const override {
    return unmapped(mapped(axes) * cells_.transpose());
  }
  Matrix<double> combine(const Matrix<double>& weights) const override {
    return unmapped(mapped(weights) * cells_);
  }

 private:
  Dense cells_;
};

std::vector<Index> sampled_rows(const RowSet& rows, Index wanted) {
  const Index count =
      std::min({rows.count(), wanted, std::max<Index>(max_sample_cells / rows.width(), 16)});
  std::vector<Index> numbers(count);
  for (Index i = 0; i < count; ++i)
    numbers[i] = count == rows.count() ? i : shuffled(i, rows.count(), 0);
  return numbers;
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

std::unique_ptr<CentredSample> centre_on_host(const Matrix<float>& rows,
                                              const std::vector<float>& mean) {
  return std::make_unique<HostSample>(Dense::NullaryExpr(
      rows.rows(), rows.columns(),
      [&](Index y, Index x) { return std::isnan(rows(y, x)) ? 0 : double(rows(y, x)) - mean[x]; }));
}

// Subspace iteration, with some spare vectors so that the last wanted ones converge too.
PrincipalAxes principal_axes(const RowSet& rows, Index count, Index sample) {
  const std::vector<Index> numbers = sampled_rows(rows, sample);
  const std::unique_ptr<CentredSample> data = rows.centred_sample(numbers);
  Random random(0);
  Dense axes = Dense::NullaryExpr(count + count / 4 + 6, rows.width(),
                                  [&] { return double(random.normal()); });
  Eigen::VectorXd lengths;
  for (int round = 0; round < 5; ++round) {
    Dense scores = mapped(data->project(unmapped(axes)));
    orthonormalise(scores);
    axes = mapped(data->combine(unmapped(scores)));
    lengths = orthonormalise(axes);
  }

  PrincipalAxes result{{count, rows.width()}, std::vector<float>(count)};
  for (Index i = 0; i < count; ++i) {
    Index largest = 0;
    axes.row(i).cwiseAbs().maxCoeff(&largest);
    const double sign = axes(i, largest) < 0 ? -1 : 1;
    for (Index x = 0; x < rows.width(); ++x) result.axes(i, x) = float(sign * axes(i, x));
    result.deviations[i] = float(lengths[i] / std::sqrt(double(numbers.size())));
  }
  return result;
}

}  // namespace texelnet::data
