#pragma once

#include <array>

#include "core/target.h"
#include "gl/objects.h"

namespace texelnet::gl {

/// Two GL buffers of rows. A trainer publishes into one, from any thread, while the renderer draws
/// the other. Publishing must not overlap `flip`. This class takes rows from the host; cuda/interop
/// extends it to rows on a GPU.
class SharedBuffer : public Target {
 public:
  /// Room for `rows` × `columns` floats, which start as zeros.
  SharedBuffer(Index rows, Index columns);

  /// Brings what was published last to the front. Returns false if there is nothing new.
  bool flip();

  const Buffer& front() const { return buffers_.at(front_); }

  void from_host(MatrixView<const float> rows) override;
  void from_device(MatrixView<const float> rows, void* stream) override;

 protected:
  const Buffer& buffer(int number) const { return buffers_.at(number); }

  /// Throws if `rows` do not fit. Else the next `flip` shows them.
  void admit(MatrixView<const float> rows);

  /// Makes buffer `back` fit to be drawn, and takes the other one back.
  virtual void hand_over(int back);

 private:
  std::array<Buffer, 2> buffers_;
  Matrix<float> waiting_;
  Index capacity_;
  int front_ = 0;
  bool fresh_ = false;
};

}  // namespace texelnet::gl
