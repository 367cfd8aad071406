#pragma once

#include "cuda/som/row_chunks.h"

namespace texelnet::cuda {

/// Finds nearest units: a shortlist from the tensor cores (shortlist.cuh), and then fp32 for what
/// it left open.
class WinnerSearch {
 public:
  WinnerSearch(const Device& device, const som::GpuLimits& limits);

  /// Takes the memory for chunks of this size now.
  void reserve(Index rows);

  /// Again whenever they have moved.
  void set_units(Vectors units, const Fp16Scaling& scaling);

  // The results are the device's, and last until the next call. A row whose cells are all missing
  // gets the first units.
  /// `order` may list the rows so that those with the same near ties come together, for the cache.
  const int* winners(const Chunk& rows, const int* order);
  const Buffer<som::Match>& matches(const Chunk& rows);

 private:
  template <class Result>
  void run(const Chunk& rows, const int* order, Buffer<Result>& results);

  const Device& device_;
  bool hopper_;
  Vectors units_;
  Fp16Vectors fp16_units_;
  Buffer<uint2> words_;
  Buffer<std::uint8_t> lengths_;
  Buffer<int> open_rows_, open_count_, winners_;
  Buffer<ulonglong2> open_keys_;
  Buffer<som::Match> matches_;
};

}  // namespace texelnet::cuda
