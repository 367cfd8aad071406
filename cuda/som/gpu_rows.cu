// A caller's rows on the GPU: their statistics, their preparation, and samples of them.

#include "cuda/som/gpu_rows.h"
#include "cuda/som/lane_groups.cuh"
#include "data/deskew.h"
#include "data/preparation.h"

namespace texelnet::cuda {
namespace {

/// What a kernel needs of a view.
struct Cells {
  explicit Cells(MatrixView<const float> view)
      : data(view.data()), rows(view.rows()), columns(view.columns()), stride(view.stride()) {}

  __device__ const float* operator[](Index row) const { return data + row * stride; }

  const float* data;
  Index rows, columns, stride;
};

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
Padded picked(const Device& device, Cells from, const Index* order, Index count) {
  return fill(device, count, from.columns, [=] __device__(Index y, Index x) {
    return from[order != nullptr ? order[y] : y][x];
  });
}

Padded deskewed(const Device& device, Cells from, int width) {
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

Padded scaled(const Device& device, Cells from, const data::Preparation& steps) {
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

Padded projected(const Device& device, Cells from, const data::Preparation& steps) {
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

/// A thread owns a column of every `parts`-th row, so that the loads coalesce. The parts are then
/// merged, 32 at a time.
std::vector<data::Column> described(const Device& device, Cells from) {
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

class CudaRowSet final : public data::GpuRows {
 public:
  CudaRowSet(const Device& device, MatrixView<const float> rows)
      : GpuRows(rows.rows()), device_(device), rows_{Buffer<float>(device), rows} {
    if (rows.columns() % 4 != 0 || rows.stride() != rows.columns() ||
        reinterpret_cast<std::uintptr_t>(rows.data()) % sizeof(float4) != 0) {
      rows_ = picked(device, cells(), nullptr, count());
    }
  }

  data::Rows own() const override { return rows_.view; }

  Matrix<float> pick_own(std::span<const Index> numbers) const override {
    Matrix<float> rows(std::ssize(numbers), width());
    fetch(picked_rows(numbers).view, rows.view(), device_.stream());
    return rows;
  }

  void reorder(std::span<const Index> order) override { rows_ = picked_rows(order); }

 private:
  Cells cells() const { return Cells(rows_.view); }

  Padded picked_rows(std::span<const Index> numbers) const {
    const Buffer<Index> order(device_, std::vector(numbers.begin(), numbers.end()));
    return picked(device_, cells(), order.data(), std::ssize(numbers));
  }

  std::vector<data::Column> describe_own() const override { return described(device_, cells()); }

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

std::unique_ptr<data::GpuRows> make_gpu_rows(const Device& device, MatrixView<const float> rows) {
  return std::make_unique<CudaRowSet>(device, rows);
}

}  // namespace texelnet::cuda
