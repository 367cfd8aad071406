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

constexpr int quads_of(Index columns) { return int(divide_up(columns, 4)); }

/// Owns such vectors, or borrows those of a `data::GpuRows`.
class VectorBuffer {
 public:
  explicit VectorBuffer(const Device& device) : buffer_(device) {}
  VectorBuffer(const Device& device, const data::Rows& rows) : buffer_(device) {
    upload(rows, 0, rows.rows());
  }

  void upload(const data::Rows& rows, Index first, Index count) {
    count_ = count;
    columns_ = rows.columns();
    const bool dense = rows.sparse() == nullptr && count > 0;
    if (dense && is_on_device(rows.dense().data())) {
      data_ = const_cast<float*>(&rows.dense()(first, 0));  // Only units are written to.
      return;
    }
    if (dense && columns_ == stride()) {
      buffer_.upload(rows.dense().row_range(first, count));
    } else {
      buffer_.upload(rows.gather(
          count, [&](Index i) { return first + i; }, stride()));
    }
    data_ = buffer_.data();
  }

  Vectors vectors() const {
    return {reinterpret_cast<float4*>(data_), int(count_), quads_of(columns_)};
  }

  /// Without the padding. The pointer is the device's.
  MatrixView<const float> on_device() const { return {data_, count_, columns_, stride()}; }

  Matrix<float> download() const {
    Matrix<float> padded(count_, stride());
    buffer_.download({0, 0, stride(), count_}, stride(), padded);
    Matrix<float> values(count_, columns_);
    copy(padded.view().block({0, 0, columns_, count_}), values.view());
    return values;
  }

 private:
  Index stride() const { return round_up(columns_, 4); }

  Buffer<float> buffer_;
  float* data_ = nullptr;
  Index count_ = 0, columns_ = 0;
};

}  // namespace texelnet::cuda
