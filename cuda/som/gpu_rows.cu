// Rows on the GPU: their statistics, their preparation, and samples of them.

#include "cuda/som/gpu_rows.h"
#include "cuda/som/lane_groups.cuh"
#include "data/deskew.h"
#include "data/preparation.h"

namespace texelnet::cuda {
namespace {

/// Rows that are padded with zeros to whole quads.
struct Padded {
  Buffer<float> buffer;
  MatrixView<const float> view;
};

/// A thread owns a cell, and sets it to `value(row, column)`.
template <class Value>
Padded fill(const Device& device, Index rows, Index columns, Value value) {
  const Index stride = round_up(columns, 4);
  Buffer<float> buffer(device, rows * stride);
  float* to = buffer.data();
  for_each(device, rows * stride, [=] __device__(Index i) {
    to[i] = i % stride < columns ? value(i / stride, i % stride) : 0;
  });
  return {std::move(buffer), {to, rows, columns, stride}};
}

/// A null `order` keeps the rows as they are.
Padded picked(const Device& device, MatrixCells from, const Index* order, Index count) {
  return fill(device, count, from.columns, [=] __device__(Index y, Index x) {
    return from[order != nullptr ? order[y] : y][x];
  });
}

Padded deskewed(const Device& device, MatrixCells from, int width) {
  const Buffer<data::Deskewed> pictures(device, from.rows);
  for_each(device, from.rows, [=, to = pictures.data()] __device__(Index y) {
    to[y] = data::Deskewed(from[y], width, int(from.columns / width));
  });
  return fill(device, from.rows, from.columns,
              [all = pictures.data()] __device__(Index y, Index x) { return all[y][int(x)]; });
}

/// A group owns a row. As on the host, the squares are summed in double.
__global__ void unit_length_kernel(LaneGroup group, Index rows, Index stride, float* cells) {
  float* row = cells + group.number() * stride;
  const Index end = group.number() < rows ? stride : 0;
  double squares = 0;
  for (Index x = group.rank(); x < end; x += group.lanes) {
    squares += isnan(row[x]) ? 0 : double(row[x]) * row[x];
  }
  for (int apart = 1; apart < group.lanes; apart *= 2) {
    squares += __shfl_xor_sync(all_lanes, squares, apart);
  }
  const double factor = squares > 0 ? 1 / sqrt(squares) : 1;
  for (Index x = group.rank(); x < end; x += group.lanes) row[x] = float(row[x] * factor);
}

Padded scaled(const Device& device, MatrixCells from, const data::Preparation& steps) {
  const Buffer<float> offsets(device, steps.offsets), factors(device, steps.factors);
  Padded result = fill(device, from.rows, from.columns,
                       [from, root = steps.square_root, offset = offsets.data(),
                        factor = factors.data()] __device__(Index y, Index x) {
                         const float cell =
                             root ? copysignf(sqrtf(fabsf(from[y][x])), from[y][x]) : from[y][x];
                         return factor != nullptr ? (cell - offset[x]) * factor[x] : cell;
                       });
  if (steps.unit_length) {
    const LaneGroup group(quads_of(from.columns));
    launch(device, unit_length_kernel, {group.blocks_for(from.rows), 256}, group, from.rows,
           result.view.stride(), result.buffer.data());
  }
  return result;
}

Padded projected(const Device& device, MatrixCells from, const data::Preparation& steps) {
  const Buffer<float> means(device, steps.mean);
  Buffer<float> axes(device);
  axes.upload(transposed(steps.axes.view()));
  const Index count = steps.axes.rows();
  return fill(device, from.rows, count,
              [=, mean = means.data(), by_column = axes.data()] __device__(Index y, Index axis) {
                float sum = 0;
                for (Index x = 0; x < from.columns; ++x) {
                  sum += (from[y][x] - mean[x]) * by_column[x * count + axis];
                }
                return sum;
              });
}

Buffer<double> centred(const Device& device, MatrixCells from, const std::vector<float>& mean) {
  const Buffer<float> means(device, mean);
  Buffer<double> cells(device, from.rows * from.columns);
  for_each(device, cells.capacity(),
           [from, mean = means.data(), to = cells.data()] __device__(Index i) {
             const float cell = from[i / from.columns][i % from.columns];
             to[i] = isnan(cell) ? 0 : double(cell) - mean[i % from.columns];
           });
  return cells;
}

/// `vectors` times a matrix with `columns` columns, whose cells lie `down` and `across` apart.
/// A warp owns a cell of the product.
Matrix<double> product(const Device& device, const Matrix<double>& vectors, const double* matrix,
                       Index columns, Index down, Index across) {
  Buffer<double> left(device), sums(device, vectors.rows() * columns);
  left.upload(vectors.view());
  for_each(device, sums.capacity() * warp_size,
           [=, depth = vectors.columns(), from = left.data(),
            to = sums.data()] __device__(Index thread) {
             const Index cell = thread / warp_size;
             double sum = 0;
             for (Index k = thread % warp_size; k < depth; k += warp_size) {
               sum += from[cell / columns * depth + k] * matrix[k * down + cell % columns * across];
             }
             for (int apart = 1; apart < warp_size; apart *= 2) {
               sum += __shfl_xor_sync(all_lanes, sum, apart);
             }
             if (thread % warp_size == 0) to[cell] = sum;
           });
  Matrix<double> result(vectors.rows(), columns);
  sums.download({0, 0, columns, vectors.rows()}, columns, result);
  return result;
}

class CudaSample final : public data::CentredSample {
 public:
  CudaSample(const Device& device, Buffer<double> cells, Index rows, Index columns)
      : device_(device), cells_(std::move(cells)), rows_(rows), columns_(columns) {}

  Matrix<double> project(const Matrix<double>& axes) const override {
    return product(device_, axes, cells_.data(), rows_, 1, columns_);
  }
  Matrix<double> combine(const Matrix<double>& weights) const override {
    return product(device_, weights, cells_.data(), columns_, columns_, 1);
  }

 private:
  const Device& device_;
  Buffer<double> cells_;
  Index rows_, columns_;
};

class CudaRowSet final : public data::GpuRows {
 public:
  CudaRowSet(const Device& device, MatrixView<const float> rows)
      : GpuRows(rows.rows()), device_(device), rows_{Buffer<float>(device), rows} {
    if (rows.columns() % 4 != 0 || rows.stride() != rows.columns() ||
        reinterpret_cast<std::uintptr_t>(rows.data()) % sizeof(float4) != 0) {
      rows_ = picked(device, cells(), nullptr, count());
    }
  }

  CudaRowSet(const Device& device, Padded rows)
      : GpuRows(rows.view.rows()), device_(device), rows_(std::move(rows)) {}

  data::Rows own() const override { return rows_.view; }

  Matrix<float> pick_own(std::span<const Index> numbers) const override {
    return download_rows(device_, picked_rows(numbers).view);
  }

  std::unique_ptr<data::CentredSample> centred_sample(
      std::span<const Index> numbers) const override {
    return std::make_unique<CudaSample>(
        device_, centred(device_, MatrixCells(picked_rows(numbers).view), data::means(columns())),
        std::ssize(numbers), width());
  }

  void reorder(std::span<const Index> order) override { rows_ = picked_rows(order); }

 private:
  MatrixCells cells() const { return MatrixCells(rows_.view); }

  Padded picked_rows(std::span<const Index> numbers) const {
    const Buffer<Index> order(device_, std::vector(numbers.begin(), numbers.end()));
    return picked(device_, cells(), order.data(), std::ssize(numbers));
  }

  std::vector<data::Column> describe_own() const override {
    return describe_columns(device_, rows_.view);
  }

  void prepare_own(const data::Preparation& steps) override {
    if (steps.deskew) rows_ = deskewed(device_, cells(), int(steps.picture_width));
    if (steps.square_root || !steps.factors.empty() || steps.unit_length) {
      rows_ = scaled(device_, cells(), steps);
    }
    if (!steps.axes.empty()) rows_ = projected(device_, cells(), steps);
  }

  const Device& device_;
  Padded rows_;
};

}  // namespace

/// A thread owns a column of every `parts`-th row, so that the loads coalesce. The parts are then
/// merged, 32 at a time.
std::vector<data::Column> describe_columns(const Device& device, MatrixView<const float> rows) {
  const MatrixCells from(rows);
  const Index width = from.columns, parts = std::clamp<Index>((1 << 17) / width, 1, from.rows);
  const Buffer<data::Column> columns(device, parts * width);
  data::Column* all = columns.data();
  for_each(device, parts * width, [=] __device__(Index i) {
    data::RunningMoments tally;
#pragma unroll 4
    for (Index y = i / width; y < from.rows; y += parts) tally.add(from[y][i % width]);
    all[i] = tally.result();
  });
  for (Index left = parts; left > 1; left = divide_up(left, 32)) {
    const Index kept = divide_up(left, 32) * width, end = left * width;
    for_each(device, kept, [=] __device__(Index i) {
      for (Index other = i + kept; other < end; other += kept) all[i].merge(all[other]);
    });
  }
  return columns.download(width);
}

std::unique_ptr<data::GpuRows> upload_gpu_rows(const Device& device, MatrixView<const float> rows) {
  VectorBuffer copy(device, rows);
  const MatrixView<const float> view = copy.on_device();
  return std::make_unique<CudaRowSet>(device, Padded{std::move(copy).release(), view});
}

std::unique_ptr<data::GpuRows> make_gpu_rows(const Device& device, MatrixView<const float> rows) {
  return std::make_unique<CudaRowSet>(device, rows);
}

}  // namespace texelnet::cuda
