#pragma once

#include <span>

#include "core/matrix.h"
#include "graph/function.h"

/// The SIMD kernels of the CPU engine. They work on a chunk of one row of a plane: a matrix with a
/// line for each channel. Vectors run along the lines, so channels need no padding. Every kernel
/// rounds the length of a line up to whole vectors, and may read two vectors past its end.
namespace texelnet::graph::cpu {

constexpr Index max_lanes = 16;

/// The most cells that a pass computes at a time. Their inputs stay in the L1 cache.
constexpr Index chunk_cells = 96;

/// The stride of lines in scratch memory: a chunk, and the further cells that its taps read.
constexpr Index line_cells = chunk_cells + max_lanes;

/// Weights are packed for this many output channels together.
constexpr Index packed_channels = 8;

using Lines = MatrixView<float>;
using ConstLines = MatrixView<const float>;

/// result(c, i) = biases[c] + Σₖ weight(c, k) · values[offsets[k] + i]
struct Product {
  const float* weights;  ///< in the order c / `packed_channels`, k, c % `packed_channels`
  const float* biases;   ///< null adds to what the result holds
  const float* values;
  std::span<const Index> offsets;
  bool rectifies = false;  ///< whether a ReLU follows
  /// If set, the sums are added to the result, and subtracted from it into these lines.
  Lines difference;
};

struct Kernels {
  void (*multiply)(const Product& product, Lines result);

  /// Winograd's F(2, 3) down the columns. Four rows d become d1 + d2, d2 − d1, d0 − d2 and d3 − d1,
  /// which lie `distance` floats apart.
  void (*winograd_input)(const std::array<ConstLines, 4>& rows, Lines result, Index distance);

  void (*copy)(ConstLines from, Lines result);

  /// result(c, i) = from(c, cells[i]), or `outside` where the cell is negative.
  void (*gather)(ConstLines from, const int* cells, float outside, Lines result);

  /// result(c, i) += weights[i] · (other(c, i) − result(c, i))
  void (*blend)(ConstLines other, const float* weights, Lines result);

  /// result(c, i) += Σₖ weights(c, k) · from(c, i + offsets[k])
  void (*filter)(ConstLines from, std::span<const Index> offsets, ConstLines weights, Lines result);

  /// In place. An operand of one column holds a constant for each channel.
  void (*apply)(Function function, ConstLines operand, Lines values);

  /// In place, over the channels.
  void (*softmax)(Lines values, bool logarithm);
};

/// For the best instruction set of this processor.
const Kernels& kernels();

}  // namespace texelnet::graph::cpu
