#include "cuda/som/vectors.h"

#include "cuda/runtime/staging.h"

namespace texelnet::cuda {

void VectorBuffer::upload(const data::Rows& rows, Index first, Index count) {
  count_ = count;
  columns_ = rows.columns();
  const MatrixView<const float> dense = rows.dense();
  if (!dense.empty() && is_on_device(dense.data())) {
    data_ = const_cast<float*>(&dense(first, 0));  // Only units are written to.
    return;
  }
  buffer_.reserve(count * stride());
  data_ = buffer_.data();
  const bool same_layout = columns_ == stride() && dense.stride() == stride();
  upload_in_pieces(*device_, data_, count, stride() * Index{sizeof(float)},
                   [&](Index from, Index some, void* piece) {
                     const MatrixView to(static_cast<float*>(piece), some, stride(), stride());
                     if (same_layout) {
                       std::copy_n(&dense(first + from, 0), some * stride(), to.data());
                     } else {
                       for (Index y = 0; y < some; ++y) rows.read(first + from + y, to.row(y));
                     }
                   });
}

Matrix<float> download_rows(const Device& device, MatrixView<const float> rows) {
  Matrix<float> values(rows.rows(), rows.columns());
  download_in_pieces(device, rows, values.view());
  return values;
}

}  // namespace texelnet::cuda
