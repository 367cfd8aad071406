#include "som/preparation.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/processor.h"
#include "som/columns.h"
#include "som/cpu_kernels.h"
#include "som/principal_axes.h"

namespace texelnet::som {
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

float sample_bilinear(MatrixView<const float> picture, double x, double y) {
  const auto at = [&](double column, double row) {
    const bool inside = column >= 0 && column < double(picture.columns()) && row >= 0 &&
                        row < double(picture.rows());
    return inside ? double(picture(Index(row), Index(column))) : 0;
  };
  const double left = std::floor(x);
  const double top = std::floor(y);
  const auto along = [&](double row) {
    return at(left, row) + (x - left) * (at(left + 1, row) - at(left, row));
  };
  return float(along(top) + (y - top) * (along(top + 1) - along(top)));
}

/// Shears the ink, which is light, so that its x and y are uncorrelated.
void deskew_picture(std::span<float> pixels, Index width) {
  const std::vector<float> copied(pixels.begin(), pixels.end());
  const MatrixView<const float> picture(copied.data(), std::ssize(pixels) / width, width, width);
  const auto moment = [&](auto term) {
    double sum = 0;
    for (Index y = 0; y < picture.rows(); ++y) {
      for (Index x = 0; x < width; ++x) sum += std::max(picture(y, x), 0.0F) * term(x, y);
    }
    return sum;
  };
  const double ink = moment([](double, double) { return 1.0; });
  if (!(ink > 0)) return;
  const double mid_x = moment([](double x, double) { return x; }) / ink;
  const double mid_y = moment([](double, double y) { return y; }) / ink;
  const double spread = moment([&](double, double y) { return (y - mid_y) * (y - mid_y); });
  const double slant = moment([&](double x, double y) { return (x - mid_x) * (y - mid_y); });
  const double shear = spread > 1e-6 * ink ? slant / spread : 0;
  for (Index y = 0; y < picture.rows(); ++y) {
    const double down = double(y) - double(picture.rows() - 1) / 2;
    for (Index x = 0; x < width; ++x) {
      const double across = double(x) - double(width - 1) / 2;
      pixels[y * width + x] = sample_bilinear(picture, mid_x + across + shear * down, mid_y + down);
    }
  }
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
  const cpu::Panels axes(steps.axes);
  Matrix<float> projected(rows.rows(), steps.axes.rows());
#pragma omp parallel
  {
    Matrix<float> block;
    Matrix<float> products;
#pragma omp for
    for (Index first = 0; first < rows.rows(); first += cpu::block_rows) {
      block.reshape(std::min(cpu::block_rows, rows.rows() - first), steps.columns);
      for (Index y = 0; y < block.rows(); ++y) {
        rows.read(first + y, block.row(y));
        cpu::subtract(block.row(y), steps.mean, block.row(y));
      }
      axes.multiply(block, products);
      const Rect used{0, 0, projected.columns(), block.rows()};
      copy(products.view().block(used), projected.view().row_range(first, block.rows()));
    }
  }
  data = std::move(projected);
}

void fit_scaling(Preparation& steps, const Rows& rows, Scaling scaling) {
  if (scaling == Scaling::none) return;
  const bool standard = scaling == Scaling::standard;
  for (const Column& column : describe_columns(rows)) {
    const double size = standard ? column.deviation : double(column.high) - column.low;
    const float origin = standard ? float(column.mean) : column.low;
    steps.offsets.push_back(rows.sparse() != nullptr ? 0 : origin);
    steps.factors.push_back(size > 1e-30 ? float(1 / size) : 1);
  }
}

}  // namespace

Preparation Preparation::fit(AnyMatrix& data, const PreparationOptions& options) {
  Preparation steps{Rows(data).columns(), options.picture_width, options.deskew,
                    options.square_root};
  steps.unit_length = options.unit_length;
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
  reshape_rows(steps, data);
  fit_scaling(steps, data, options.scaling);
  scale_rows(steps, data);
  if (options.components > 0) {
    steps.mean = means(describe_columns(data));
    steps.axes = principal_axes(data, steps.mean, options.components, projection_sample).axes;
  }
  project_rows(steps, data);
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
    for (Index i = 0; i < axes.rows(); ++i) cpu::add_scaled(axes.row(i), vectors(y, i), row);
    for (Index x = 0; x < std::ssize(factors); ++x) row[x] = row[x] / factors[x] + offsets[x];
  }
  return restored;
}

}  // namespace texelnet::som
