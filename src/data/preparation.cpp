#include "data/preparation.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/processor.h"
#include "data/columns.h"
#include "data/deskew.h"
#include "data/principal_axes.h"
#include "data/row_kernels.h"

namespace texelnet::data {
namespace {

constexpr Index projection_sample = 10'000;

Matrix<float>& made_dense(AnyMatrix& data) {
  if (const Rows rows(data); rows.sparse() != nullptr) {
    require_memory(4.0 * double(rows.rows()) * double(rows.columns()), "the rows in dense form");
    data = rows.to_dense();
  }
  return std::get<Matrix<float>>(data);
}

/// Calls `work` with the stored cells of each row.
template <class Work>
void for_each_row(AnyMatrix& data, Work work) {
  auto* sparse = std::get_if<SparseMatrix>(&data);
  const Index rows = Rows(data).rows();
#pragma omp parallel for
  for (Index y = 0; y < rows; ++y) {
    work(sparse == nullptr ? std::get<Matrix<float>>(data).row(y)
                           : std::span(sparse->values.data() + sparse->starts[y],
                                       sparse->values.data() + sparse->starts[y + 1]));
  }
}

void deskew_picture(std::span<float> pixels, Index width) {
  const std::vector<float> copied(pixels.begin(), pixels.end());
  const Deskewed upright(copied.data(), int(width), int(std::ssize(pixels) / width));
  for (int i = 0; i < std::ssize(pixels); ++i) pixels[i] = upright[i];
}

void reshape_rows(const Preparation& steps, AnyMatrix& data) {
  if (steps.deskew) {
    made_dense(data);
    for_each_row(data, [&](std::span<float> row) { deskew_picture(row, steps.picture_width); });
  }
  if (steps.square_root) {
    for_each_row(data, [](std::span<float> row) {
      for (float& cell : row) cell = std::copysign(std::sqrt(std::abs(cell)), cell);
    });
  }
}

void scale_rows(const Preparation& steps, AnyMatrix& data) {
  if (std::ranges::any_of(steps.offsets, [](float offset) { return offset != 0; })) {
    made_dense(data);
  }
  auto* sparse = std::get_if<SparseMatrix>(&data);
  if (!steps.factors.empty() && sparse != nullptr) {
    for (Index i = 0; i < std::ssize(sparse->values); ++i) {
      sparse->values[i] *= steps.factors[sparse->indices[i]];
    }
  } else if (!steps.factors.empty()) {
    for_each_row(data, [&](std::span<float> row) {
      for (Index x = 0; x < steps.columns; ++x) {
        row[x] = (row[x] - steps.offsets[x]) * steps.factors[x];
      }
    });
  }
  if (steps.unit_length) for_each_row(data, normalise);
}

void project_rows(const Preparation& steps, AnyMatrix& data) {
  if (steps.axes.empty()) return;
  const Rows rows(data);
  const simd::Panels axes(steps.axes);
  Matrix<float> projected(rows.rows(), steps.axes.rows());
#pragma omp parallel
  {
    Matrix<float> block;
    Matrix<float> products;
#pragma omp for
    for (Index first = 0; first < rows.rows(); first += simd::block_rows) {
      block.reshape(std::min(simd::block_rows, rows.rows() - first), steps.columns);
      for (Index y = 0; y < block.rows(); ++y) {
        rows.read(first + y, block.row(y));
        simd::subtract(block.row(y), steps.mean, block.row(y));
      }
      axes.multiply(block, products);
      const Rect used{0, 0, projected.columns(), block.rows()};
      copy(products.view().block(used), projected.view().row_range(first, block.rows()));
    }
  }
  data = std::move(projected);
}

void fit_scaling(Preparation& steps, const RowSet& rows, Scaling scaling) {
  if (scaling == Scaling::none) return;
  const bool standard = scaling == Scaling::standard;
  for (const Column& column : rows.columns()) {
    const double size = standard ? column.deviation : double(column.high) - column.low;
    const float origin = standard ? float(column.mean) : column.low;
    steps.offsets.push_back(rows.own().sparse() != nullptr ? 0 : origin);
    steps.factors.push_back(size > 1e-30 ? float(1 / size) : 1);
  }
}

}  // namespace

std::vector<std::string> Inputs::titles(Index columns) const {
  std::vector<std::string> all = names;
  for (Index x = std::ssize(all); x < columns; ++x) all.push_back(fmt::format("column {}", x + 1));
  for (std::size_t x = 0; x < markers.size(); ++x) {
    if (!markers[x].empty() && std::ranges::count(markers, markers[x]) == 1) all[x] = markers[x];
  }
  return all;
}

Preparation Preparation::fit(RowSet& data, const PreparationOptions& options) {
  Preparation steps{data.width(), options.picture_width, options.deskew, options.square_root};
  if (steps.picture_width > 0 && steps.columns % steps.picture_width != 0) {
    throw Error(fmt::format("rows of {} values are no pictures of width {}", steps.columns,
                            steps.picture_width));
  }
  if (steps.deskew && steps.picture_width == 0) {
    throw Error("only pictures can be deskewed; give --picture-width");
  }
  if (options.components > steps.columns) {
    throw Error(fmt::format("{} columns do not have {} principal components", steps.columns,
                            options.components));
  }
  data.apply(steps);
  steps.unit_length = options.unit_length;
  fit_scaling(steps, data, options.scaling);
  data.apply({.columns = steps.columns,
              .offsets = steps.offsets,
              .factors = steps.factors,
              .unit_length = steps.unit_length});
  if (options.components > 0) {
    steps.mean = means(data.columns());
    steps.axes = principal_axes(data, options.components, projection_sample).axes;
    data.apply({.columns = steps.columns, .mean = steps.mean, .axes = steps.axes});
  }
  return steps;
}

void Preparation::apply(AnyMatrix& data) const {
  reshape_rows(*this, data);
  scale_rows(*this, data);
  project_rows(*this, data);
}

Matrix<float> Preparation::restore(const Matrix<float>& vectors) const {
  Matrix<float> restored(vectors.rows(), columns);
  for (Index y = 0; y < vectors.rows(); ++y) {
    const std::span row = restored.row(y);
    std::ranges::copy(axes.empty() ? vectors.row(y) : std::span(mean), row.begin());
    for (Index i = 0; i < axes.rows(); ++i) simd::add_scaled(axes.row(i), vectors(y, i), row);
    for (Index x = 0; x < std::ssize(factors); ++x) row[x] = row[x] / factors[x] + offsets[x];
  }
  return restored;
}

}  // namespace texelnet::data
