#pragma once

#include "cuda/runtime/buffer.h"
#include "data/rows.h"

namespace texelnet::cuda {

/// Rows or units in device memory, each padded with zeros to whole quads: groups of four floats.
struct Vectors {
  float4* data = nullptr;
  int count = 0, quads = 0;

  TEXELNET_PORTABLE float4* operator[](int number) const { return data + Index(number) * quads; }
  TEXELNET_PORTABLE Vectors range(int first, int end) const {
    return {(*this)[first], end - first, quads};
  }
};

/// What a kernel needs of a view.
struct MatrixCells {
  explicit MatrixCells(MatrixView<const float> view)
      : data(view.data()), rows(view.rows()), columns(view.columns()), stride(view.stride()) {}

  TEXELNET_PORTABLE const float* operator[](Index row) const { return data + row * stride; }

  const float* data;
  Index rows, columns, stride;
};

constexpr int quads_of(Index columns) { return int(divide_up(columns, 4)); }

/// Fetches rows that are padded in this way.
Matrix<float> download_rows(const Device& device, MatrixView<const float> rows);

/// Owns such vectors, or borrows those of a `data::GpuRows`.
class VectorBuffer {
 public:
  explicit VectorBuffer(const Device& device) : device_(&device), buffer_(device) {}
  VectorBuffer(const Device& device, const data::Rows& rows) : VectorBuffer(device) {
    upload(rows, 0, rows.rows());
  }

  void upload(const data::Rows& rows, Index first, Index count);

  Vectors vectors() const {
    return {reinterpret_cast<float4*>(data_), int(count_), quads_of(columns_)};
  }

  /// Without the padding. The pointer is the device's.
  MatrixView<const float> on_device() const { return {data_, count_, columns_, stride()}; }

  Matrix<float> download() const { return download_rows(*device_, on_device()); }

  /// Gives up what it has uploaded.
  Buffer<float> release() && { return std::move(buffer_); }

 private:
  Index stride() const { return round_up(columns_, 4); }

  const Device* device_;
  Buffer<float> buffer_;
  float* data_ = nullptr;
  Index count_ = 0, columns_ = 0;
};

}  // namespace texelnet::cuda
