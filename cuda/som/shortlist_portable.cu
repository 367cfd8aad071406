#include "cuda/runtime/mma.cuh"
#include "cuda/som/shortlist.cuh"

namespace texelnet::cuda {
namespace {

/// A block owns a tile of rows, and a warp 16 of them against one tile of units at a time.
/// Fragments come straight from global memory; the warps share the units through the L1 cache.
template <bool Both>
__global__ void __launch_bounds__(256) shortlist_kernel(ShortlistJob job) {
  const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
  const int row = blockIdx.x * row_tile + 16 * warp + lane / 4;
  RowPair<Both> lists(job, row);
  const float2 unit_bounds = *job.unit_bounds;
  const auto* rows = reinterpret_cast<const unsigned*>(
      job.row_tiles + Index(blockIdx.x) * job.steps * 2 * row_tile + 16 * warp);
  const auto* b = reinterpret_cast<const unsigned*>(job.unit_tiles) + lane;

  for (int tile = 0; tile < job.unit_tile_count; ++tile) {
    float sums[32][4] = {};
    const unsigned* a = rows + lane;
    for (int step = 0; step < job.steps; ++step, a += 8 * row_tile, b += 8 * unit_tile) {
      const Fragment fragment{__ldg(a), __ldg(a + 32), __ldg(a + 4 * row_tile),
                              __ldg(a + 4 * row_tile + 32)};
#pragma unroll
      for (int n = 0; n < 32; ++n) {
        mma(sums[n], fragment, __ldg(b + 32 * n), __ldg(b + 32 * n + 4 * unit_tile));
      }
    }
    lists.add(job, unit_bounds, tile, sums);
  }
  lists.finish(job);
}

}  // namespace

void shortlist_portable(const Device& device, const ShortlistJob& job) {
  launch(device, job.both ? shortlist_kernel<true> : shortlist_kernel<false>,
         {unsigned(job.padded_rows / row_tile), 256}, job);
}

}  // namespace texelnet::cuda
