#pragma once

#include "cuda/som/row_chunks.h"

namespace texelnet::cuda {

/// Finds nearest units: a shortlist from the tensor cores (shortlist.cuh), and then fp32 for what
/// it left open.
class WinnerSearch {
 public:
  /// The units and their copy must outlive it. They may move together between searches.
  WinnerSearch(const Device& device, const som::GpuLimits& limits, Vectors units,
               const Fp16Vectors& fp16_units);

  /// Takes the memory for chunks of this size now.
  void reserve(Index rows);

  /// Writes a `som::Match` for each row to the device, or more quickly only its unit, as an int.
  /// `order` may list the rows so that those with the same near ties come together, for the cache.
  template <class Result>
  void run(const Chunk& rows, Result* results, const int* order = nullptr);

  /// Whether any row so far was empty, or so far away that it may hold infinity. It waits.
  bool saw_suspect_rows() const { return suspect_.download(1)[0] != 0; }

 private:
  const Device& device_;
  bool hopper_;
  Vectors units_;
  const Fp16Vectors& fp16_units_;
  Buffer<uint2> words_;
  Buffer<std::uint8_t> lengths_;
  Buffer<int> open_rows_, open_count_, suspect_;
  Buffer<ulonglong2> open_keys_;
};

}  // namespace texelnet::cuda
