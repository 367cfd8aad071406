#pragma once

#include <array>

#include "core/target.h"
#include "gl/objects.h"

namespace texelnet::gl {

/// Two GL buffers of rows. A trainer publishes into one while the renderer draws the other. This
/// class takes rows from the host; cuda/interop extends it to rows on a GPU. Its context must be
/// current.
class SharedBuffer : public Target {
 public:
  /// Room for `rows` × `columns` floats.
  SharedBuffer(Index rows, Index columns);

  /// What was published last.
  const Buffer& front() const { return buffers_.at(front_); }
  Index rows() const { return rows_; }

  void from_host(MatrixView<const float> rows) override;
  void from_device(MatrixView<const float> rows, void* stream) override;

 protected:
  const Buffer& buffer(int number) const { return buffers_.at(number); }

  /// The number of the buffer to write. Throws if `rows` do not fit.
  int back_for(MatrixView<const float> rows) const;
  void swap(Index rows);

 private:
  std::array<Buffer, 2> buffers_;
  Index capacity_, rows_ = 0;
  int front_ = 0;
};

}  // namespace texelnet::gl
