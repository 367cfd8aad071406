#pragma once

#include "gng/backend.h"
#include "gng/box_tree.h"
#include "gng/scan.h"

namespace texelnet::gng::cpu {

class Gas : public gng::Gas {
 public:
  /// For each slot, whether a node has been put into it since the graph was loaded.
  virtual const std::vector<bool>& refilled_slots(Index stream) const = 0;
};

std::unique_ptr<Gas> make_gas(const Rule& rule, Search search, Index streams);
std::unique_ptr<BatchEngine> make_batch(const Points& points, const Points& nodes, int max_nodes);

/// The winners of `count` points, from `first` and `step` apart, on all threads.
std::vector<Winners> find_winners(const Points& points, int first, int step, int count,
                                  MatrixView<const float> nodes);

}  // namespace texelnet::gng::cpu
