#include "gl/shared_buffer.h"

#include "core/error.h"

namespace texelnet::gl {

SharedBuffer::SharedBuffer(Index rows, Index columns) : capacity_(rows * columns) {
  for (Buffer& buffer : buffers_) buffer.reserve(capacity_ * Index{sizeof(float)});
}

void SharedBuffer::from_host(MatrixView<const float> rows) {
  buffers_.at(back_for(rows)).write(rows);
  swap(rows.rows());
}

void SharedBuffer::from_device(MatrixView<const float> /*rows*/, void* /*stream*/) {
  throw Error("this buffer is not shared with CUDA");
}

int SharedBuffer::back_for(MatrixView<const float> rows) const {
  if (rows.rows() * rows.columns() > capacity_) throw Error("the shared buffer is too small");
  return 1 - front_;
}

void SharedBuffer::swap(Index rows) {
  front_ = 1 - front_;
  rows_ = rows;
}

}  // namespace texelnet::gl
