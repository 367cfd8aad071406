#include "cuda/som/row_chunks.h"

namespace texelnet::cuda {

RowChunks::RowChunks(const Device& device, const data::Rows& rows, const Fp16Scaling& scaling,
                     const som::GpuLimits& limits, Index free_bytes)
    : rows_(rows), scaling_(scaling) {
  const int quads = quads_of(rows.columns());
  const Index kept_bytes = Index{16} * quads + Index{32} * steps_of(quads) + 8;
  constexpr Index working_bytes = 320;  // a row's list, its results, and its place in the sort
  const Index room = free_bytes / 8 * 7;
  const Index chunk_bytes = std::min(room / 4, Index{1} << 31);
  chunk_rows_ = std::clamp<Index>(chunk_bytes / (kept_bytes + working_bytes), 1, limits.chunk_rows);
  const Index fitting = (room - chunk_rows_ * working_bytes) / (chunk_rows_ * kept_bytes);
  const Index places = std::max<Index>(std::min({count(), fitting, limits.resident_chunks}), 1);
  for (Index i = 0; i < places; ++i) places_.emplace_back(device);
}

const Chunk& RowChunks::fetch(Index number) {
  Chunk& chunk = places_[std::min(number, resident() - 1)];
  if (const Index first = number * chunk_rows_; chunk.first != first) {
    chunk.values.upload(rows_, first, std::min(chunk_rows_, rows_.rows() - first));
    chunk.fp16_rows.pack_rows(chunk.values.vectors(), scaling_);
    chunk.first = first;
  }
  return chunk;
}

}  // namespace texelnet::cuda
