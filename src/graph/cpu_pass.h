#pragma once

#include "graph/cpu_reader.h"

namespace texelnet::graph::cpu {

/// Taps across a window that read one line of input cells, each from its own offset on.
struct TapGroup {
  std::vector<int> taps;
  std::vector<Index> offsets;
};

/// A pass, with its weights in the order that the kernels read them.
struct PackedPass {
  PackedPass(const Graph& graph, const Pass& original);

  /// The row after those that are computed together with row `y`. Pairs start on the even rows of
  /// the whole plane, and each row of a pair depends only on its own window, even in its rounding.
  /// So a cell has the same value in every tile.
  Index end_of_rows(Index y) const { return winograd ? (y | 1) + 1 : y + 1; }

  /// In floats.
  Index scratch_size() const;

  const Pass& pass;
  Index depth;     ///< the channels of its inputs
  bool winograd;   ///< whether two rows take four products with a row of weights, in place of six
  bool rectifies;  ///< whether its first step is a ReLU that the product applies
  std::vector<TapGroup> groups;
  std::vector<float> weights, zeros;
  std::vector<Index> offsets;  ///< of a convolution's `Product`
};

/// Computes the rows of one region of a pass, for any operation but `reduce_mean`.
class PassRunner {
 public:
  PassRunner(const PackedPass& packed, const PlannedPass& planned, const Rect& region,
             std::span<const PlaneRows> planes, float* scratch);

  /// Computes the rows from `y` up to `PackedPass::end_of_rows`, as far as the region goes.
  void run(Index y);

 private:
  Lines scratch(Index first_line, Index lines, Index cells) const {
    return {scratch_ + first_line * line_cells, lines, cells, line_cells};
  }
  Index input_row(Index y, Index tap) const {
    return planned_.y_start + y * pass_.y.stride + tap * pass_.y.dilation;
  }

  // `cell` counts from the left of the region.
  Lines output(Index y, Index cell) const;
  void operate(Index y, Index cell, Lines result);
  void convolve(Index y, Index cell, Lines result);
  void convolve_pair(Index y, Index cell);
  void filter(Index y, Index cell, Lines result);
  void finish_pool(Index y, Index cell, Lines result);
  void depth_to_space(Index y, Index cell, Lines result);
  void apply_steps(Index y, Index cell, Lines result);

  const Kernels& kernels_ = kernels();
  const PackedPass& packed_;
  const Pass& pass_;
  const PlannedPass& planned_;
  Rect region_;
  PlaneRows plane_;
  float* scratch_;
  std::vector<Reader> inputs_;    ///< for each group of taps, one for each input
  std::vector<Reader> operands_;  ///< of the steps
  std::vector<float> counts_;     ///< of a pool: the taps across that each cell's window has inside
};

/// Computes a `reduce_mean` pass on all threads.
void reduce_mean(const Pass& pass, const PlannedPass& planned, std::span<const PlaneRows> planes);

}  // namespace texelnet::graph::cpu
