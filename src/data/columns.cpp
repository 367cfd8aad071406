#include "data/columns.h"

#include "core/ranks.h"

namespace texelnet::data {

std::vector<Column> describe_columns(const Rows& rows) {
  if (const SparseMatrix* sparse = rows.sparse()) {
    std::vector<RunningMoments> tallies(rows.columns());
    for (Index i = 0; i < std::ssize(sparse->values); ++i) {
      tallies[sparse->indices[i]].add(sparse->values[i]);
    }
    for (RunningMoments& tally : tallies) tally.add(0, rows.rows() - tally.count());
    std::vector<Column> columns(rows.columns());
    std::ranges::transform(tallies, columns.begin(), &RunningMoments::result);
    return columns;
  }
  // The bands follow from the rows alone, so that the number of threads changes nothing.
  const int bands = int(std::clamp<Index>(rows.rows() / 1024, 1, 64));
  std::vector<Column> parts(bands * rows.columns());
#pragma omp parallel for schedule(dynamic) if (bands > 1)
  for (int number = 0; number < bands; ++number) {
    const Share band{number, bands};
    std::vector<RunningMoments> tallies(rows.columns());
    for (Index row = band.first(rows.rows()); row < band.end(rows.rows()); ++row) {
      const float* cells = &rows.dense()(row, 0);
      for (RunningMoments& tally : tallies) tally.add(*cells++);
    }
    std::ranges::transform(tallies, parts.begin() + number * rows.columns(),
                           &RunningMoments::result);
  }
  return merged(std::move(parts), rows.columns());
}

std::vector<Column> merged(std::vector<Column> parts, Index columns) {
  for (Index i = columns; i < std::ssize(parts); ++i) parts[i % columns].merge(parts[i]);
  parts.resize(columns);
  return parts;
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

}  // namespace texelnet::data
