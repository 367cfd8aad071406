#pragma once

#include "cuda/runtime/buffer.h"
#include "som/placement.h"

namespace texelnet::cuda {

/// Makes a `som::Placement` on the device, from the matches of one chunk after another. Only the
/// winners travel to the host.
class PlacementSums {
 public:
  PlacementSums(const Device& device, const som::Grid& grid, Index rows);

  void add(const som::Match* matches, Index first, Index count);
  som::Placement result();

  /// What one block has summed.
  struct Totals {
    double distance;
    unsigned long long apart;  ///< the rows whose two units are not adjacent
  };

 private:
  const Device& device_;
  som::Grid grid_;
  int blocks_;
  Buffer<int> winners_;
  Buffer<unsigned long long> hits_;
  Buffer<Totals> totals_;
};

}  // namespace texelnet::cuda
