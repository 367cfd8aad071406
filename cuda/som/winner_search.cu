#include "cuda/som/lane_groups.cuh"
#include "cuda/som/shortlist.cuh"
#include "cuda/som/winner_search.h"

namespace texelnet::cuda {
namespace {

/// Rows that the shortlist could not help: those with missing cells, or with too many near ties.
struct OpenRows {
  int *rows, *count;
  ulonglong2* keys;  ///< the two least, for each
};

__device__ void store(TopTwo top_two, int& winner) { winner = unit_of(top_two.first); }

__device__ void store(TopTwo top_two, som::Match& match) {
  match = {unit_of(top_two.first), unit_of(top_two.second),
           sqrtf(squared_distance_of(top_two.first))};
}

/// Walks through the units on a row's list. It fetches each word before it is needed.
class Candidates {
 public:
  __device__ Candidates(const ShortlistJob& job, int row, int length)
      : next_(job.words + row), apart_(job.padded_rows), left_(length) {
    if (left_ > 0) ahead_ = *next_;
  }

  __device__ bool any() const { return word_.x != 0 || left_ > 0; }

  /// INT_MAX after the last.
  __device__ int take() {
    if (word_.x == 0 && left_ > 0) {
      word_ = ahead_;
      if (--left_ > 0) ahead_ = *(next_ += apart_);
    }
    const int unit = word_.x == 0 ? INT_MAX : int(word_.y) + __ffs(word_.x) - 1;
    word_.x &= word_.x - 1;
    return unit;
  }

 private:
  const uint2* next_;
  int apart_, left_;
  uint2 word_{}, ahead_{};
};

/// A block owns `block_rows` rows. First a thread looks at each: most have one candidate, and are
/// done. Then groups measure the candidates of the others, `Count` at a time.
template <int Count, class Result>
__global__ void __launch_bounds__(256)
    settle_kernel(ShortlistJob job, LaneGroup group, int block_rows, const int* order, Vectors rows,
                  Vectors units, OpenRows open, Result* results) {
  __shared__ int2 close[256];  // a row, and the length of its list
  __shared__ int close_count;
  if (threadIdx.x == 0) close_count = 0;
  __syncthreads();
  if (const int i = blockIdx.x * block_rows + threadIdx.x;
      int(threadIdx.x) < block_rows && i < rows.count) {
    const int row = order != nullptr ? order[i] : i;
    const int length = job.lengths[row];
    const uint2 word = job.words[row];
    if (length > job.capacity) {
      const int place = atomicAdd(open.count, 1);
      open.rows[place] = row;
      open.keys[place] = {no_key, no_key};
    } else if (!job.both && length == 1 && __popc(word.x) == 1) {
      store({make_key(0, int(word.y) + __ffs(word.x) - 1)}, results[row]);
    } else {
      close[atomicAdd(&close_count, 1)] = {row, length};
    }
  }
  __syncthreads();

  for (int i = threadIdx.x / group.lanes; __any_sync(all_lanes, i < close_count);
       i += blockDim.x / group.lanes) {
    const auto [row, length] = i < close_count ? close[i] : int2{};
    const float4* own[] = {rows[row]};
    TopTwo top_two;
    for (Candidates list(job, row, length); __any_sync(all_lanes, list.any());) {
      int numbers[Count];
      const float4* some[Count];
#pragma unroll
      for (int k = 0; k < Count; ++k) {
        numbers[k] = list.take();
        some[k] = numbers[k] < units.count ? units[numbers[k]] : own[0];
      }
      float squares[1][Count];
      measure<false>(group, numbers[0] == INT_MAX ? 0 : units.quads, own, some, squares);
#pragma unroll
      for (int k = 0; k < Count; ++k) {
        if (numbers[k] < units.count) top_two.offer(make_key(squares[0][k], numbers[k]));
      }
    }
    if (length > 0 && group.rank() == 0) store(top_two, results[row]);
  }
}

/// A group owns four open rows and `Span` units at a time, so that even one row spreads over the
/// GPU.
template <int Span>
__global__ void __launch_bounds__(256)
    exhaust_kernel(LaneGroup group, Vectors rows, Vectors units, OpenRows open) {
  const int count = *open.count, row_tiles = divide_up(count, tile_side);
  const Index items = Index(row_tiles) * divide_up(units.count, Span);
  for (Index item = group.number(); __any_sync(all_lanes, item < items); item += group.count()) {
    const int first = int(item % row_tiles) * tile_side;
    const float4* own[tile_side];
#pragma unroll
    for (int r = 0; r < tile_side; ++r) own[r] = rows[open.rows[min(first + r, count - 1)]];
    TopTwo top_twos[tile_side];
    measure_span<Span, true>(
        group, own, units, int(item / row_tiles) * Span, units.count,
        [&](int r, int unit, float square) { top_twos[r].offer(make_key(square, unit)); });
#pragma unroll
    for (int r = 0; r < tile_side; ++r) {
      if (group.rank() != 0 || first + r >= count) continue;
      // Whatever the order, every key but the least is offered for second place.
      ulonglong2& keys = open.keys[first + r];
      const Key displaced = max(atomicMin(&keys.x, top_twos[r].first), top_twos[r].first);
      atomicMin(&keys.y, min(displaced, top_twos[r].second));
    }
  }
}

/// A thread owns an open row. A row that `RowSet::require_usable` might refuse is always open.
template <class Result>
__global__ void close_kernel(OpenRows open, MatrixCells rows, Result* results, int* suspect) {
  constexpr float far = 1e-2 * data::max_magnitude * data::max_magnitude;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < *open.count;
       i += gridDim.x * blockDim.x) {
    const TopTwo found{open.keys[i].x, open.keys[i].y};
    const int row = open.rows[i];
    bool empty = squared_distance_of(found.first) == 0;
    for (int x = 0; x < rows.columns && empty; ++x) empty = isnan(rows[row][x]);
    store(empty ? TopTwo{make_key(0, -1)} : found, results[row]);
    if (empty || !(squared_distance_of(found.first) < far)) *suspect = 1;
  }
}

}  // namespace

WinnerSearch::WinnerSearch(const Device& device, const som::GpuLimits& limits, Vectors units,
                           const Fp16Vectors& fp16_units)
    : device_(device),
      hopper_(limits.hopper && prepare_hopper_shortlist(device)),
      units_(units),
      fp16_units_(fp16_units),
      words_(device),
      lengths_(device),
      open_rows_(device),
      open_count_(device, 1),
      suspect_(device, 1),
      open_keys_(device) {
  suspect_.clear();
}

void WinnerSearch::reserve(Index rows) {
  const Index padded = round_up(rows, 2 * row_tile);
  words_.reserve(padded * list_capacity(units_.quads));
  lengths_.reserve(padded);
  open_rows_.reserve(rows);
  open_keys_.reserve(rows);
}

template <class Result>
void WinnerSearch::run(const Chunk& chunk, Result* results, const int* order) {
  const Vectors rows = chunk.values.vectors();
  const int padded = round_up(rows.count, 2 * row_tile);
  reserve(rows.count);
  open_count_.clear();

  const LaneGroup group(rows.quads);
  const bool wide = group.lanes == warp_size;
  const ShortlistJob job{.row_tiles = chunk.fp16_rows.tiles(),
                         .unit_tiles = fp16_units_.tiles(),
                         .row_bounds = chunk.fp16_rows.bounds(),
                         .unit_bounds = fp16_units_.bounds(),
                         .padded_rows = padded,
                         .unit_tile_count = divide_up(units_.count, unit_tile),
                         .steps = steps_of(rows.quads),
                         .capacity = list_capacity(rows.quads),
                         .both = std::is_same_v<Result, som::Match>,
                         .words = words_.data(),
                         .lengths = lengths_.data()};
  (hopper_ ? shortlist_hopper : shortlist_portable)(device_, job);

  const int block_rows = std::min(1024 / group.lanes, 256);
  if (!wide) order = nullptr;  // Short rows gain more from coalesced lists.
  const OpenRows open{open_rows_.data(), open_count_.data(), open_keys_.data()};
  const unsigned wave = 2 * device_.multiprocessors();
  launch(device_, wide ? settle_kernel<4, Result> : settle_kernel<2, Result>,
         {unsigned(divide_up(rows.count, block_rows)), 256}, job, group, block_rows, order, rows,
         units_, open, results);
  launch(device_, wide ? exhaust_kernel<8> : exhaust_kernel<64>, {wave, 256}, group, rows, units_,
         open);
  launch(device_, close_kernel<Result>, {wave, 256}, open, MatrixCells(chunk.values.on_device()),
         results, suspect_.data());
}

template void WinnerSearch::run(const Chunk&, int*, const int*);
template void WinnerSearch::run(const Chunk&, som::Match*, const int*);

}  // namespace texelnet::cuda
