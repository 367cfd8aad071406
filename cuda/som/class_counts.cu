#include "cuda/som/lane_groups.cuh"
#include "cuda/som/trainers.h"

namespace texelnet::cuda {
namespace {

/// A group owns four rows of class blockIdx.y, and measures them against all before them. Only the
/// greatest distance is kept.
__global__ void __launch_bounds__(256)
    diameter_kernel(LaneGroup group, Classes classes, int* largest) {
  const Vectors rows =
      classes.vectors.range(classes.starts[blockIdx.y], classes.starts[blockIdx.y + 1]);
  const int first = int(group.count() - 1 - group.number()) * tile_side;  // The longest go first.
  const int end = first < rows.count ? min(first + tile_side, rows.count) : 0;
  const float4* own[tile_side];
#pragma unroll
  for (int r = 0; r < tile_side; ++r) own[r] = rows[min(first + r, rows.count - 1)];
  float most = 0;
  measure_span<INT_MAX>(group, own, rows, 0, end,
                        [&](int, int, float square) { most = fmaxf(most, square); });
  if (group.rank() == 0) atomicMax(largest + blockIdx.y, __float_as_int(most));
}

/// A block owns one share of one class. In each round, its groups cover what is near the leader,
/// and find the first row that is left to lead the next.
__global__ void __launch_bounds__(1024)
    cover_kernel(LaneGroup group, Classes classes, const int* largest, int cap, bool* covered,
                 int* counts) {
  __shared__ int next_leader;
  const int start = classes.starts[blockIdx.y];
  const Vectors rows = classes.vectors.range(start, classes.starts[blockIdx.y + 1]);
  const float threshold = som::share(blockIdx.x) * __int_as_float(largest[blockIdx.y]);
  covered += Index(blockIdx.x) * classes.vectors.count + start;

  int count = 0;
  for (int leader = 0; leader < rows.count && ++count <= cap;) {
    if (threadIdx.x == 0) next_leader = rows.count;
    __syncthreads();
    const float4* leading[] = {rows[leader]};
    int left = rows.count;
    for (int row = leader + 1 + threadIdx.x / group.lanes; __any_sync(all_lanes, row < rows.count);
         row += blockDim.x / group.lanes) {
      const bool open = row < rows.count && !covered[row];
      const float4* own[] = {rows[row]};
      float square[1][1];
      measure<false>(group, open ? rows.quads : 0, own, leading, square);
      if (!open || group.rank() != 0) continue;
      covered[row] = square[0][0] <= threshold;
      if (square[0][0] > threshold) left = min(left, row);
    }
    if (left < rows.count) atomicMin(&next_leader, left);
    __syncthreads();
    leader = next_leader;
    __syncthreads();
  }
  if (threadIdx.x == 0) counts[blockIdx.y * gridDim.x + blockIdx.x] = count;
}

}  // namespace

std::vector<Index> count_clusters(const Device& device, const Classes& rows, Index cap) {
  constexpr int shares = som::share_count;
  const LaneGroup group(rows.vectors.quads);
  Buffer<int> largest(device, rows.count), counts(device, rows.count * shares);
  Buffer<bool> covered(device, Index(shares) * rows.vectors.count);
  largest.clear();
  covered.clear();
  launch(device, diameter_kernel,
         {{group.blocks_for(divide_up(rows.largest, tile_side)), unsigned(rows.count)}, 256}, group,
         rows, largest.data());
  launch(device, cover_kernel, {{shares, unsigned(rows.count)}, 1024}, group, rows, largest.data(),
         int(cap), covered.data(), counts.data());

  const std::vector<int> found = counts.download(rows.count * shares);
  std::vector<Index> chosen(rows.count, 1);
  for (int i = rows.count * shares - 1; i >= 0; --i) {
    if (found[i] <= cap) chosen[i / shares] = found[i];
  }
  return chosen;
}

}  // namespace texelnet::cuda
