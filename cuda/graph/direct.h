#pragma once

#include "cuda/graph/planes.h"
#include "cuda/runtime/device.h"

/// Kernels for any pass. They read its inputs directly from the device's memory, and work in fp32.
namespace texelnet::cuda::passes {

struct DirectJob {
  graph::Operation operation;
  graph::Border border;
  AxisWindow x, y;  ///< for `reduce_mean`, the cells that it covers
  StoredPlane output;
  PlaneReader input;           ///< the first reader again, where it is quicker to reach
  const PlaneReader* readers;  ///< the inputs come first
  const DeviceStep* steps;
  int input_count, step_count;
  const float4 *weights, *biases;  ///< as in `PassWeights`
  int weight_quads;
  Divider taps_across, block, quads, columns;
  int lane_bits;  ///< the taps of a cell are shared among 2^lane_bits threads
  int* overflowed;
};

void enqueue(const Device& device, const DirectJob& job);

}  // namespace texelnet::cuda::passes
