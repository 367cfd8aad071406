#pragma once

#include "cuda/som/halves.h"
#include "som/backend.h"

namespace texelnet::cuda {

/// Some consecutive rows on the device, in fp32 and in fp16.
struct Chunk {
  explicit Chunk(const Device& device) : values(device), halves(device) {}

  Index first = -1;
  VectorBuffer values;
  Halves halves;
};

/// Brings rows to the device in chunks. As many stay there as fit; the others pass through the
/// last place, one after another.
class RowChunks {
 public:
  /// Call it once the units have their memory. The rows and the frame must outlive it.
  RowChunks(const Device& device, const Rows& rows, const Frame& frame,
            const som::GpuLimits& limits);

  Index count() const { return divide_up(rows_.rows(), chunk_rows_); }
  Index resident() const { return std::ssize(places_); }

  /// Valid until the next call.
  const Chunk& fetch(Index number);

 private:
  Rows rows_;
  const Frame& frame_;
  Index chunk_rows_;
  std::vector<Chunk> places_;
};

}  // namespace texelnet::cuda
