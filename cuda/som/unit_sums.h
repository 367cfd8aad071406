#pragma once

#include "core/ranks.h"
#include "cuda/som/fp16_vectors.h"

namespace texelnet::cuda {

/// For each unit: the sum of the rows that it has won, about the scaling's origin; then a quad of
/// their count, or with missing cells a count for each column. Sums are kept in fixed point, so the
/// order of the atomic additions changes nothing.
class UnitSums {
 public:
  UnitSums(const Device& device, const std::vector<data::Column>& columns, Index rows, int units);

  /// Takes the memory for chunks of this size; `add` needs it.
  void reserve(Index rows);

  void clear() { totals_.clear(); }
  void add(Vectors rows, const int* winners, const Fp16Scaling& scaling);

  /// The rows of the last `add` by their winners, if it had this many; else null.
  const int* last_order(int rows) const { return rows == sorted_ ? order_.data() : nullptr; }

  /// Adds the sums of the other ranks, by way of the host.
  void add_ranks(const Ranks& ranks);

  /// All that was added, as floats.
  Vectors result();
  Index size() const { return Index(units_) * total_quads_; }

 private:
  /// With no scratch, it only says how many bytes of that it needs.
  std::size_t sort(const int* winners, int rows, void* scratch);

  const Device& device_;
  int units_, quads_;
  bool missing_;
  int total_quads_;
  Buffer<float> factors_;  ///< from a column's values to fixed point
  Buffer<unsigned long long> totals_;
  Matrix<std::int64_t> host_totals_;
  Buffer<float4> floats_;
  Buffer<int> numbers_, order_, sorted_winners_;
  Buffer<char> scratch_;
  Index reserved_ = 0, sorted_ = 0;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace texelnet::cuda
