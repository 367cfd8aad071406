#pragma once

#include "cuda/runtime/launch.cuh"
#include "cuda/som/fp16_vectors.h"

/// The first half of the winner search: the tensor cores score every unit in fp16, and each row
/// keeps a short list of those that may be its nearest.
namespace texelnet::cuda {

/// A list has up to this many words, each with a bit in x for the 32 units from y.
/// A full search costs more for long rows.
constexpr int list_capacity(int quads) { return quads >= 32 ? 32 : 16; }

struct ShortlistJob {
  const uint4 *row_tiles, *unit_tiles;
  const float2 *row_bounds, *unit_bounds;
  int padded_rows, unit_tile_count, steps;
  int capacity;           ///< of a list
  bool both;              ///< the second nearest unit is wanted too
  uint2* words;           ///< word i of a row is at i · padded_rows + row
  std::uint8_t* lengths;  ///< past the capacity if the list is of no use
};

/// The compiler would branch around the address, which costs more than working it out.
__device__ inline void store_if(bool wanted, uint2* to, uint2 word) {
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.v2.u32 [%1], {%2, %3}; }" ::"r"(
                   int(wanted)),
               "l"(to), "r"(word.x), "r"(word.y));
}

/// The list of one row, kept alike by the four lanes that share its scores.
template <bool Both>
class Shortlist {
 public:
  __device__ Shortlist(const ShortlistJob& job, int row)
      : row_(row), bounds_(job.row_bounds[row]) {}

  /// Marks the units to list, among the scores of a tile: in `sums`, those at `2 · Half` and the
  /// next. It has no branch, so that the work for a lane's two rows can interleave.
  template <int Half>
  __device__ uint2 mark(float2 unit_bounds, int steps, const float (&sums)[32][4]) {
    // Scores are not negative, but for rounding, so they order as integers, three at a time.
    int least[4] = {INT_MAX, INT_MAX, INT_MAX, INT_MAX};
#pragma unroll
    for (int n = 0; n < 32; ++n) {
      least[n / 8] = __vimin3_s32(least[n / 8], __float_as_int(sums[n][2 * Half]),
                                  __float_as_int(sums[n][2 * Half + 1]));
    }
    const float before = best_;
    rank(__int_as_float(__vimin_s32_relu(least[0], least[1])),
         __int_as_float(__vimin_s32_relu(least[2], least[3])));
    const float threshold = admit(Both ? second_ : best_, unit_bounds, steps);
    if (threshold < before) length_ = 0;

    unsigned signs[2] = {0, 0};
#pragma unroll
    for (int i = 63; i >= 0; --i) {
      const float over = sums[i / 2][2 * Half + i % 2] - threshold;
      signs[i / 32] = __funnelshift_l(__float_as_uint(over), signs[i / 32], 1);
    }
    return {signs[0], signs[1]};
  }

  __device__ void append(const ShortlistJob& job, int tile, uint2 marks) {
    const unsigned lane = threadIdx.x % warp_size;
#pragma unroll
    for (int word = 0; word < 2; ++word) {
      const unsigned bits = word == 0 ? marks.x : marks.y;
      const unsigned four = __ballot_sync(all_lanes, bits != 0) >> (lane & ~3U) & 15;
      const int place = length_ + __popc(four & ((1 << lane % 4) - 1));
      store_if(bits != 0 && place < job.capacity,
               job.words + unsigned(place * job.padded_rows + row_),
               {bits, tile * unit_tile + lane % 4 * 64 + word * 32});
      length_ += __popc(four);
    }
  }

  __device__ void finish(const ShortlistJob& job) const {
    if (threadIdx.x % 4 == 0) job.lengths[row_] = isinf(bounds_.y) ? 255 : min(length_, 255);
  }

 private:
  /// Keeps the least of the words' minima, and the next. At least two units reach the next.
  __device__ void rank(float a, float b) {
    float low = fminf(a, b), high = fmaxf(a, b);
#pragma unroll
    for (int apart = 1; apart < 4; apart *= 2) {
      const float other = __shfl_xor_sync(all_lanes, low, apart);
      if (Both)
        high = fminf(fminf(high, __shfl_xor_sync(all_lanes, high, apart)), fmaxf(low, other));
      low = fminf(low, other);
    }
    if (Both) second_ = fminf(fminf(second_, high), fmaxf(best_, low));
    best_ = fminf(best_, low);
  }

  /// A score that no unit reaches if it is truly as near as the one that got `score`.
  ///
  /// Rounding a unit by e changes its score by at most e times its distance. Rounding the row
  /// changes the gap between two scores by at most its error times the distance between the two
  /// units. Each step of the tensor cores drops up to 2⁻²⁰ of its largest term.
  __device__ float admit(float score, float2 units, int steps) const {
    const float row_error = bounds_.y, row = bounds_.x;
    const auto root = [](float x) {
      asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
      return x;
    };
    const float near = 1.01F * root(2 * score) + 0x1p-10F;
    const float unit = fminf(units.x, 1.25F * (row + near));  // the longest that matters
    const float sums =
        0x1p-20F * (row + unit) * (float(steps) * unit + 2 * (row + unit)) + 0x1p-24F;
    const float unit_error = fminf(units.y, 0x1.01p-11F * unit + 0x1p-23F * float(steps));
    const float distance = 1.01F * root(2 * (score + sums)) + 2 * (row_error + unit_error);
    return score +
           2 * (row_error * fminf(distance, unit + unit_error) + unit_error * distance + sums);
  }

  int row_, length_ = 0;
  float2 bounds_;
  float best_ = 0x1p25F, second_ = 0x1p25F;  // past even the padding
};

/// The two rows whose scores a lane holds.
template <bool Both>
class RowPair {
 public:
  __device__ RowPair(const ShortlistJob& job, int row) : upper_(job, row), lower_(job, row + 8) {}

  __device__ void add(const ShortlistJob& job, float2 unit_bounds, int tile,
                      const float (&sums)[32][4]) {
    const uint2 upper = upper_.template mark<0>(unit_bounds, job.steps, sums);
    const uint2 lower = lower_.template mark<1>(unit_bounds, job.steps, sums);
    upper_.append(job, tile, upper);
    lower_.append(job, tile, lower);
  }

  __device__ void finish(const ShortlistJob& job) const {
    upper_.finish(job);
    lower_.finish(job);
  }

 private:
  Shortlist<Both> upper_, lower_;
};

void shortlist_portable(const Device& device, const ShortlistJob& job);

/// Whether this GPU can run `shortlist_hopper`.
bool prepare_hopper_shortlist(const Device& device);
void shortlist_hopper(const Device& device, const ShortlistJob& job);

}  // namespace texelnet::cuda
