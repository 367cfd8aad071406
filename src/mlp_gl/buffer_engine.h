#pragma once

#include "gl/objects.h"
#include "mlp/backend.h"

namespace texelnet::mlp_gl {

/// A row engine whose table and results lie in buffers, where other shaders can reach them.
class BufferEngine : public mlp::RowEngine {
 public:
  explicit BufferEngine(Index inputs) : inputs_(inputs) {}

  /// Makes room for a table of this many rows, to be written before the next run.
  virtual gl::Buffer& prepare(Index rows) = 0;

  virtual const gl::Buffer& results() const = 0;

  void upload(MatrixView<const float> rows) override { prepare(rows.rows()).write(rows); }
  void download(MatrixView<float> outputs) final { results().read(outputs); }

 protected:
  Index inputs() const { return inputs_; }

 private:
  Index inputs_;
};

}  // namespace texelnet::mlp_gl
