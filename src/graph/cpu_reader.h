#pragma once

#include <cstdlib>
#include <memory>

#include "graph/cpu_kernels.h"
#include "graph/plan.h"

namespace texelnet::graph::cpu {

/// Memory that starts on a cache line, and has room at its end for what the kernels read past it.
class Buffer {
 public:
  /// It only grows, and loses its values when it does.
  float* reserve(Index floats);
  float* data() const { return values_.get(); }

 private:
  struct Free {
    void operator()(float* values) const { std::free(values); }
  };
  std::unique_ptr<float, Free> values_;
  Index floats_ = 0;
};

/// A region of a plane, row after row, with a line for each channel in each row. If there are fewer
/// slots than rows, the rows take turns in them.
struct PlaneRows {
  float* values = nullptr;
  Index channels = 0;
  Rect region;
  Index slots = 0;

  /// An odd number of cache lines, so that the channels spread over all sets of the cache.
  Index stride() const { return (divide_up(region.width, max_lanes) | 1) * max_lanes; }
  Index size() const { return slots * channels * stride(); }

  /// `y` counts from the top of the whole plane.
  Lines row(Index y) const {
    const Index slot = slots == region.height ? y - region.y : int(y) % int(slots);
    return {values + slot * channels * stride(), channels, region.width, stride()};
  }
};

/// Evenly spaced cells along a row of an input.
struct Cells {
  Index first = 0, count = 0, stride = 1;
};

/// Reads the same cells from any row of an input, resampled and with its border.
class Reader {
 public:
  /// A zero border reads as `outside`.
  Reader(const PlannedInput& input, const PlaneRows& plane, const Cells& cells,
         Border border = Border::zero, float outside = 0);

  Index channels() const { return plane_.channels; }

  /// Fills `lines` from the input's row `v`, starting at the reader's cell number `cell`.
  void read(Index v, Index cell, Lines lines, Index channel = 0);

  /// The same, but with no copy where the plane already holds the cells side by side.
  ConstLines view(Index v, Index cell, Lines spare, Index channel = 0);

 private:
  void sample_row(ConstLines row, Index cell, Lines lines);

  const Kernels& kernels_ = kernels();
  AxisMap y_;
  PlaneRows plane_;
  Border border_;
  float outside_;
  bool blends_rows_, blends_cells_ = false, skips_cells_;
  Index start_ = 0;  ///< of the cells in the plane's region, if they need no table
  std::vector<int> firsts_, seconds_;  ///< as in `Sample`, and -1 on a zero border
  std::vector<float> weights_;
  Buffer right_, lower_;  ///< the neighbours that a linear filter blends in
};

}  // namespace texelnet::graph::cpu
