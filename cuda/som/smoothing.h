#pragma once

#include "cuda/som/halves.h"
#include "som/map_task.h"

namespace texelnet::cuda {

/// Turns the sums of `UnitSums` into new units, by a convolution over the grid.
class Smoothing {
 public:
  /// Only the shape of `sums` matters here.
  Smoothing(const Device& device, const som::MapOptions& options, Vectors sums);

  void move_units(Vectors sums, float radius, const Frame& frame, Vectors units);

 private:
  const Device& device_;
  som::MapOptions options_;
  Buffer<float> weights_;
  Buffer<float4> smooth_;
};

}  // namespace texelnet::cuda
