#include <cub/block/block_reduce.cuh>

#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/staging.h"
#include "cuda/som/placement.h"

namespace texelnet::cuda {
namespace {

constexpr int threads = 256, most_shared_hits = 8192;

/// A block owns a fixed share of the rows, so that its sum of distances is the same on every run.
/// It counts the hits of a small map in shared memory, since all blocks would crowd few addresses.
__global__ void __launch_bounds__(threads)
    placement_kernel(som::Grid grid, const som::Match* matches, int count, int* winners,
                     unsigned long long* hits, PlacementSums::Totals* totals) {
  __shared__ unsigned own_hits[most_shared_hits];
  const int shared_units = grid.units() <= most_shared_hits ? grid.units() : 0;
  for (int unit = threadIdx.x; unit < shared_units; unit += threads) own_hits[unit] = 0;
  __syncthreads();

  double distance = 0, apart = 0;
  for (int row = blockIdx.x * threads + threadIdx.x; row < count; row += gridDim.x * threads) {
    const som::Match match = matches[row];
    winners[row] = match.unit;
    if (match.unit < 0) continue;
    if (shared_units > 0) {
      atomicAdd(own_hits + match.unit, 1);
    } else {
      atomicAdd(hits + match.unit, 1);
    }
    distance += match.distance;
    if (match.second >= 0 && !grid.adjacent(match.unit, match.second)) ++apart;
  }

  using Reduction = cub::BlockReduce<double, threads>;
  __shared__ Reduction::TempStorage scratch[2];
  distance = Reduction(scratch[0]).Sum(distance);
  apart = Reduction(scratch[1]).Sum(apart);
  if (threadIdx.x == 0) {
    totals[blockIdx.x].distance += distance;
    totals[blockIdx.x].apart += static_cast<unsigned long long>(apart);
  }
  __syncthreads();
  for (int unit = threadIdx.x; unit < shared_units; unit += threads) {
    if (own_hits[unit] > 0) atomicAdd(hits + unit, own_hits[unit]);
  }
}

}  // namespace

PlacementSums::PlacementSums(const Device& device, const som::Grid& grid, Index rows)
    : device_(device),
      grid_(grid),
      blocks_(int(std::clamp<Index>(rows / 4096, 1, 512))),
      winners_(device, rows),
      hits_(device, grid.units()),
      totals_(device, blocks_) {
  hits_.clear();
  totals_.clear();
}

void PlacementSums::add(const som::Match* matches, Index first, Index count) {
  launch(device_, placement_kernel, {unsigned(blocks_), threads}, grid_, matches, int(count),
         winners_.data() + first, hits_.data(), totals_.data());
}

som::Placement PlacementSums::result() {
  som::Placement placement;
  // The GPU is still at work meanwhile.
  reserve_in_huge_pages(placement.winners, winners_.capacity());
  placement.winners.resize(winners_.capacity());
  download_in_pieces(device_, winners_.data(), std::span(placement.winners));
  double placed = 0;
  for (const auto hits : hits_.download(grid_.units())) placed += placement.hits.emplace_back(hits);
  for (const Totals& totals : totals_.download(placed > 0 ? blocks_ : 0)) {
    placement.quality.quantization_error += totals.distance / placed;
    placement.quality.topographic_error += double(totals.apart) / placed;
  }
  return placement;
}

}  // namespace texelnet::cuda
