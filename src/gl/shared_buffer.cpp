#include "gl/shared_buffer.h"

#include "gl/context.h"

namespace texelnet::gl {

SharedBuffer::SharedBuffer(Index rows, Index columns) : capacity_(rows * columns) {
  const Index bytes = capacity_ * Index{sizeof(float)};
  if (bytes > integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE)) {
    throw Error("the model is too large to be drawn by " + renderer());
  }
  for (Buffer& buffer : buffers_) {
    buffer.reserve(bytes);
    buffer.clear();
  }
}

bool SharedBuffer::flip() {
  if (!std::exchange(fresh_, false)) return false;
  hand_over(1 - front_);
  front_ = 1 - front_;
  return true;
}

void SharedBuffer::from_host(MatrixView<const float> rows) {
  admit(rows);
  waiting_.reshape(rows.rows(), rows.columns());
  copy(rows, waiting_.view());
}

void SharedBuffer::from_device(MatrixView<const float> /*rows*/, void* /*stream*/) {
  throw Error("this buffer is not shared with CUDA");
}

void SharedBuffer::admit(MatrixView<const float> rows) {
  if (rows.rows() * rows.columns() > capacity_) throw Error("the shared buffer is too small");
  fresh_ = true;
}

void SharedBuffer::hand_over(int back) { buffers_.at(back).write(waiting_); }

}  // namespace texelnet::gl
