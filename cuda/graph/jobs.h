#pragma once

#include "cuda/graph/direct.h"
#include "cuda/graph/weights.h"

namespace texelnet::cuda::passes {

/// Consecutive passes of a plan that one launch runs.
using Chain = std::span<const graph::PlannedPass>;

/// The sizes and formats of a plan's planes, with no memory yet. In fp16, the planes that the
/// caller gives or takes stay in fp32, and so do means and planes of one channel.
std::vector<StoredPlane> describe_planes(const graph::Graph& graph, const graph::Plan& plan,
                                         bool in_half);

/// Turns the passes of a plan into what their kernels are told.
struct JobBuilder {
  const graph::Graph& graph;
  const Weights& weights;
  const graph::Plan& plan;
  std::span<const StoredPlane> planes;
  int* overflowed;

  /// Appends the job's readers and steps to two lists, which the caller must copy to the device.
  /// The job's own pointers to them are left null.
  DirectJob direct(const graph::PlannedPass& planned, std::vector<PlaneReader>& readers,
                   std::vector<DeviceStep>& steps) const;

  /// Whether a pass only adds two planes, which the convolution after it can do as it loads them.
  bool is_sum(const graph::PlannedPass& planned) const;

  /// Whether the last pass of a chain can take its input on chip from the pass before it.
  bool can_fuse_last(Chain chain) const;

  /// For convolutions, which may follow a sum, and may end in a `depth_to_space` to one channel
  /// at twice the size. The launch must still be laid out.
  TiledLaunch tiled(Chain chain) const;
};

}  // namespace texelnet::cuda::passes
