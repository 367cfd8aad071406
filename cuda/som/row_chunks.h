#pragma once

#include "cuda/som/fp16_vectors.h"
#include "som/backend.h"

namespace texelnet::cuda {

/// Some consecutive rows on the device, in fp32 and in fp16.
struct Chunk {
  explicit Chunk(const Device& device) : values(device), fp16_rows(device) {}

  Index first = -1;
  VectorBuffer values;
  Fp16Vectors fp16_rows;
};

/// Brings rows to the device in chunks. As many stay there as fit; the others pass through the
/// last place, one after another.
class RowChunks {
 public:
  /// The rows and the scaling must outlive it.
  RowChunks(const Device& device, const data::Rows& rows, const Fp16Scaling& scaling,
            const som::GpuLimits& limits, Index free_bytes);

  Index count() const { return divide_up(rows_.rows(), chunk_rows_); }
  Index resident() const { return std::ssize(places_); }

  /// Valid until the next call.
  const Chunk& fetch(Index number);

 private:
  data::Rows rows_;
  const Fp16Scaling& scaling_;
  Index chunk_rows_;
  std::vector<Chunk> places_;
};

}  // namespace texelnet::cuda
