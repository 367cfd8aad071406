#include "jobs/cluster_summary.h"

#include <numeric>

namespace texelnet::jobs {
namespace {

constexpr Index kept_values = 1 << 27;

double median_of(std::span<float> values) {
  if (values.empty()) return NAN;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  if (values.size() % 2 == 1) return *middle;
  return (double(*middle) + *std::max_element(values.begin(), middle)) / 2;
}

}  // namespace

ClusterSummary::ClusterSummary(std::vector<Index> of_units, Index samples, Index columns)
    : of_units_(std::move(of_units)),
      counts_(samples, std::ranges::max(of_units_) + 1),
      columns_(columns),
      median_rows_(
          std::max<Index>(kept_values / counts_.columns() / std::max<Index>(columns, 1), 1)) {
  for (Index cluster = 0; cluster < counts_.columns() && columns > 0; ++cluster)
    reservoirs_.emplace_back(median_rows_, columns, Random(0, cluster));
}

void ClusterSummary::add(Index sample, const data::Rows& rows,
                         std::span<const som::Match> matches) {
  for (Index row = 0; row < std::ssize(matches); ++row) {
    if (matches[row].unit < 0) continue;
    const Index cluster = of_units_[matches[row].unit];
    ++counts_(sample, cluster);
    if (columns_ > 0) reservoirs_[cluster].offer(rows, row);
  }
}

Matrix<double> ClusterSummary::shares() const {
  Matrix<double> shares(counts_.rows(), counts_.columns());
  for (Index sample = 0; sample < counts_.rows(); ++sample) {
    const std::span counts = counts_.row(sample);
    const auto all = double(std::reduce(counts.begin(), counts.end()));
    for (Index x = 0; x < counts_.columns(); ++x)
      shares(sample, x) = all > 0 ? double(counts[x]) / all : NAN;
  }
  return shares;
}

Matrix<double> ClusterSummary::medians() {
  Matrix<double> medians(counts_.columns(), columns_);
#pragma omp parallel for schedule(dynamic)
  for (Index cluster = 0; cluster < std::ssize(reservoirs_); ++cluster) {
    Matrix<float> by_column = transposed(reservoirs_[cluster].rows().view());
    for (Index x = 0; x < columns_; ++x) {
      const std::span values = by_column.row(x);
      const auto missing =
          std::ranges::remove_if(values, [](float one) { return std::isnan(one); });
      medians(cluster, x) = median_of({values.begin(), missing.begin()});
    }
  }
  return medians;
}

}  // namespace texelnet::jobs
