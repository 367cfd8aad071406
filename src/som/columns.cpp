#include "som/columns.h"

#include <cmath>

namespace texelnet::som {
namespace {

/// Sums are taken about the first value, so that a column far from zero keeps its deviation.
class Tally {
 public:
  void add(float value, Index times = 1) {
    if (std::isnan(value) || times == 0) return;
    if (count_ == 0) origin_ = low_ = high_ = value;
    const double offset = double(value) - origin_;
    count_ += times;
    sum_ += double(times) * offset;
    squares_ += double(times) * offset * offset;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }

  Index count() const { return count_; }

  Column result() const {
    if (count_ == 0) return {};
    const double mean = sum_ / double(count_);
    return {count_, origin_ + mean,
            std::sqrt(std::max(squares_ / double(count_) - mean * mean, 0.0)), low_, high_};
  }

 private:
  Index count_ = 0;
  double sum_ = 0, squares_ = 0;
  float origin_ = 0, low_ = 0, high_ = 0;
};

}  // namespace

std::vector<Column> describe_columns(const Rows& rows) {
  std::vector<Column> columns(rows.columns());
  if (const SparseMatrix* sparse = rows.sparse()) {
    std::vector<Tally> tallies(rows.columns());
    for (Index i = 0; i < std::ssize(sparse->values); ++i) {
      tallies[sparse->indices[i]].add(sparse->values[i]);
    }
    for (Tally& tally : tallies) tally.add(0, rows.rows() - tally.count());
    std::ranges::transform(tallies, columns.begin(), &Tally::result);
    return columns;
  }
  constexpr Index strip = 64;
#pragma omp parallel for schedule(dynamic)
  for (Index first = 0; first < rows.columns(); first += strip) {
    std::vector<Tally> tallies(std::min(strip, rows.columns() - first));
    for (Index row = 0; row < rows.rows(); ++row) {
      const float* cells = &rows.dense()(row, first);
      for (Tally& tally : tallies) tally.add(*cells++);
    }
    std::ranges::transform(tallies, columns.begin() + first, &Tally::result);
  }
  return columns;
}

std::vector<float> means(const std::vector<Column>& columns) {
  std::vector<float> values(columns.size());
  std::ranges::transform(columns, values.begin(), &Column::mean);
  return values;
}

bool any_missing(const std::vector<Column>& columns, Index rows) {
  return std::ranges::any_of(columns, [&](const Column& column) { return column.count < rows; });
}

bool is_empty(std::span<const float> row) {
  return std::ranges::all_of(row, [](float cell) { return std::isnan(cell); });
}

void normalise(std::span<float> row) {
  double squares = 0;
  for (const float cell : row) squares += std::isnan(cell) ? 0 : double(cell) * cell;
  const double factor = squares > 0 ? 1 / std::sqrt(squares) : 1;
  for (float& cell : row) cell = float(cell * factor);
}

}  // namespace texelnet::som
