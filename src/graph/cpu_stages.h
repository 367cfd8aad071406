#pragma once

#include "graph/plan.h"

namespace texelnet::graph::cpu {

/// Passes that run together, row by row. Only the last one's plane is stored whole. Of the others,
/// a thread keeps the few rows that are still to be read, so they never leave its cache.
struct Stage {
  std::vector<const PlannedPass*> passes;
  /// Parts of the last plane, which threads compute apart. Neighbouring parts both compute the
  /// margin that they need of the other planes.
  std::vector<Rect> parts;

  int plane() const { return passes.back()->number + 1; }
};

/// In the order in which they must run. They point into the plan.
std::vector<Stage> make_stages(const Graph& graph, const Plan& plan, int threads);

/// One call of a `PassRunner`.
struct RowTask {
  int pass;  ///< counts the passes of the stage
  Index y;
};

/// The order of the rows of one part of a stage, in which each is computed as late as possible.
struct RowOrder {
  std::vector<RowTask> tasks;
  std::vector<Index> slots;  ///< for each pass, the most rows that must be kept at a time
};

struct PackedPass;

/// `regions` has an entry for each pass of the stage, and `packed` for each of the graph.
RowOrder order_rows(const Stage& stage, std::span<const Rect> regions,
                    std::span<const PackedPass> packed);

}  // namespace texelnet::graph::cpu
