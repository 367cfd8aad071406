#include "data/row_set.h"

#include <fmt/core.h>

#include <numeric>

#include "core/error.h"
#include "data/preparation.h"
#include "data/principal_axes.h"

namespace texelnet::data {

RowSet::RowSet(Index own_count, const Ranks& ranks) : ranks_(ranks) {
  const std::vector<Index> counts = ranks.join(std::vector{own_count}, Ranks::To::all);
  first_ = std::reduce(counts.begin(), counts.begin() + ranks.rank());
  count_ = std::reduce(counts.begin(), counts.end());
}

const std::vector<Column>& RowSet::columns() const {
  if (columns_.empty()) {
    ranks_.require_same(std::to_string(width()));
    columns_ = merged(ranks_.join(describe_own(), Ranks::To::all), width());
  }
  return columns_;
}

// Each row is zero on all ranks but the one that has it.
Matrix<float> RowSet::pick(std::span<const Index> numbers) const {
  if (ranks_.count() == 1) return pick_own(numbers);
  Matrix<double> sums(std::ssize(numbers), width());
  for (Index i = 0; i < sums.rows(); ++i) {
    if (const Index row = numbers[i] - first_; row >= 0 && row < own().rows()) {
      std::ranges::copy(pick_own({&row, 1}).values(), sums.row(i).begin());
    }
  }
  ranks_.sum(sums.values());
  Matrix<float> picked(sums.rows(), sums.columns());
  std::ranges::copy(sums.values(), picked.values().begin());
  return picked;
}

std::unique_ptr<CentredSample> RowSet::centred_sample(std::span<const Index> numbers) const {
  return centre_on_host(pick(numbers), means(columns()));
}

void RowSet::require_usable(bool complete) const {
  for (Index x = 0; const Column& column : columns()) {
    if (column.reach(0) > max_magnitude) {
      throw Error(fmt::format("column {}, from 0, holds infinity or a value past {:.0e}", x,
                              max_magnitude));
    }
    if (complete && column.count < count_)
      throw Error(fmt::format("column {}, from 0, holds NaN", x));
    ++x;
  }
  if (std::ranges::max(columns(), {}, &Column::count).count == 0)
    throw Error("every cell is missing");
}

void RowSet::apply(const Preparation& steps) {
  if (steps.changes_nothing()) return;
  prepare_own(steps);
  columns_.clear();
}

Matrix<float> HostRows::pick_own(std::span<const Index> numbers) const {
  return own().gather(std::ssize(numbers), [&](Index i) { return numbers[i]; });
}

void HostRows::prepare_own(const Preparation& steps) {
  if (held_ == nullptr) {
    copy_ = borrowed_.sparse() != nullptr ? AnyMatrix(*borrowed_.sparse()) : borrowed_.to_dense();
    held_ = &copy_;
  }
  steps.apply(*held_);
}

}  // namespace texelnet::data
