#pragma once

#include "cuda/runtime/buffer.h"

namespace texelnet::cuda {

/// Our own fp32 product for large matrices: result = left · rightᵀ, with `right` fixed.
class TiledProduct {
 public:
  /// `left` must have room for a whole number of tiles of this many rows.
  static constexpr int tile_rows = 128;

  /// `right` is in host memory.
  TiledProduct(const Device& device, MatrixView<const float> right);

  /// Both are dense, and in device memory.
  void multiply(const float* left, Index rows, float* result) const;

 private:
  const Device& device_;
  int columns_, depth_;
  Buffer<float> transposed_;
};

}  // namespace texelnet::cuda
