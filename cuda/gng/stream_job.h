#pragma once

#include "cuda/runtime/device.h"
#include "gng/steps.h"

namespace texelnet::cuda {

/// The memory of a `WarpTree`.
struct TreeMemory {
  static constexpr int leaf_fill = 24;

  TEXELNET_PORTABLE static int leaves_for(int nodes) { return divide_up(nodes, leaf_fill); }
  /// Boxes for the leaves, up to a whole branch, and then for the branches.
  TEXELNET_PORTABLE static int boxes_for(int leaves) { return 33 * divide_up(leaves, 32); }

  float4* places;  ///< 32 for each leaf: a position, and in w the node's number or -1
  int* place_of;   ///< for each slot
  float4* boxes;   ///< the low and the high corner of each
  gng::Key* keys;  ///< room to sort the slots, up to a power of two
};

/// What one block learns. It stops short of `end` if a node has no room for another link.
struct StreamJob {
  gng::SlotView slots;
  TreeMemory tree;
  const float* points;
  int point_count;
  Index end;
};

void learn_by_paper(const Device& device, const gng::Rule& rule, const StreamJob* jobs, int count);

/// Whether this GPU has the shared memory for `learn_by_windows`.
bool prepare_windows(const Device& device);

/// For up to three dimensions.
void learn_by_windows(const Device& device, const gng::Rule& rule, const StreamJob* jobs,
                      int count);

/// `slots` rows for each of `count` graphs. Those of a graph with no arrays are left as they are.
void write_drawn_rows(const Device& device, const gng::SlotView* graphs, int count, int slots,
                      float* rows);

}  // namespace texelnet::cuda
