// A Gaussian is a product of two, one across and one down, but its cut-off is a disc. A disc is a
// stack of chords, though, and each chord's sum is the last one's plus the units at its two ends.
// So a unit costs about four times the radius, rather than three times its square.

#include "cuda/som/lane_groups.cuh"
#include "cuda/som/smoothing.h"

namespace texelnet::cuda {
namespace {

constexpr int lanes = 8, max_band = 128;

struct SmoothJob {
  som::Grid grid;
  som::Neighbourhood::At weights;
  Vectors sums;
  float4* smooth;
};

/// The weighted sum of one quad along a row of the grid, outwards from a place in it.
class RowConvolution {
 public:
  /// The place is `offset` units to the right of unit `x`. A row past the grid is empty.
  __device__ RowConvolution(const SmoothJob& job, int row, int x, int q, float offset)
      : job_(job), cells_(job.sums[row * job.grid.width] + q), centre_(float(x) + offset) {
    const int width = job.grid.width;
    right_ = int(ceilf(centre_));
    left_ = right_ - 1;
    first_ = job.grid.toroid ? int(floorf(centre_ - 0.5F * float(width))) + 1 : 0;
    end_ = first_ + width;
    if (row >= job.grid.height) first_ = left_ + 1, end_ = right_;
  }

  /// Grows to its length in the disc, where the square of its height is `lift`.
  __device__ float4 widen(float lift) {
    while (true) {
      const float a = square(left_), b = square(right_);
      const bool to_left = left_ >= first_ && job_.weights.reaches(a + lift);
      const bool to_right = right_ < end_ && job_.weights.reaches(b + lift);
      if (!to_left && !to_right) return sum_;
      const float4 left = to_left ? cell(left_--) : float4{};
      const float4 right = to_right ? cell(right_++) : float4{};
      sum_ = add_scaled(left, job_.weights.falloff(a), sum_);
      sum_ = add_scaled(right, job_.weights.falloff(b), sum_);
    }
  }

 private:
  __device__ float square(int x) const { return (float(x) - centre_) * (float(x) - centre_); }
  __device__ float4 cell(int x) const {
    const int width = job_.grid.width;
    return __ldg(cells_ + Index(x < 0 ? x + width : x >= width ? x - width : x) * job_.sums.quads);
  }

  const SmoothJob& job_;
  const float4* cells_;
  float centre_;
  int left_, right_, first_, end_;
  float4 sum_{};
};

/// A block owns eight consecutive quads of each row in a band of the grid, and a thread one of
/// them. Each thread widens the chord of a source row, from the top of the disc to its middle, and
/// passes it through shared memory to the rows at that height above and below.
__global__ void __launch_bounds__(lanes* max_band)
    smooth_kernel(const __grid_constant__ SmoothJob job) {
  __shared__ float4 chords[2][max_band][lanes];
  const som::Grid& grid = job.grid;
  const Index row_quads = Index(grid.width) * job.sums.quads;
  const Index place = min(Index(blockIdx.x) * lanes + threadIdx.x, row_quads - 1);
  const int x = int(place / job.sums.quads), q = int(place % job.sums.quads);
  const int band = blockDim.y, top = blockIdx.y * band, row = top + threadIdx.y;
  const int furthest = grid.toroid ? grid.height / 2 : grid.height - 1;
  float4 total{};
  int turn = 0;

  for (int source_top = 0; source_top < grid.height; source_top += band) {
    const int source = source_top + threadIdx.y;
    // In a hexagonal grid, rows that are an odd number apart are shifted against each other.
    for (int odd = 0; odd <= int(grid.hexagonal); ++odd) {
      RowConvolution chord(job, source, x, q, grid.shift(source + odd) - grid.shift(source));
      const auto pass_on = [&](int down, float lift) {
        if (abs(down - abs(top - source_top)) >= band || (grid.hexagonal && down % 2 != odd))
          return;
        auto& shared = chords[turn++ % 2];
        shared[threadIdx.y][threadIdx.x] = chord.widen(lift);
        __syncthreads();
        const float weight = job.weights.falloff(lift);
        const auto take = [&](int from) {
          if (from >= 0 && from < band)
            total = add_scaled(shared[from][threadIdx.x], weight, total);
        };
        take(row - down - source_top);
        if (down > 0) take(row + down - source_top);
      };
      for (int down = min(furthest, job.weights.rows_reached()); down >= 0; --down) {
        const float lift = grid.squared_span(0, down);
        if (!job.weights.reaches(lift)) continue;
        pass_on(down, lift);
        if (grid.toroid && down > 0 && 2 * down != grid.height) pass_on(grid.height - down, lift);
      }
    }
  }
  if (row < grid.height && Index(blockIdx.x) * lanes + threadIdx.x < row_quads) {
    job.smooth[row * row_quads + place] = total;
  }
}

/// A group owns a unit.
__global__ void divide_kernel(LaneGroup group, Vectors smooth, const float4* origin, bool spherical,
                              Vectors units) {
  const bool real = group.number() < units.count;
  const int unit = real ? int(group.number()) : 0;
  const bool count_each = smooth.quads == 2 * units.quads;
#pragma unroll 4
  for (int q = group.rank(); q < units.quads && real; q += group.lanes) {
    const float4 sum = __ldg(smooth[unit] + q), from = __ldg(origin + q);
    const float4 weight = __ldg(smooth[unit] + units.quads + (count_each ? q : 0));
    float4& cells = units[unit][q];
    const auto mean = [](float o, float s, float w, float old) { return w > 0 ? o + s / w : old; };
    cells = {mean(from.x, sum.x, weight.x, cells.x), mean(from.y, sum.y, weight.y, cells.y),
             mean(from.z, sum.z, weight.z, cells.z), mean(from.w, sum.w, weight.w, cells.w)};
  }
  if (spherical) normalise(group, units[unit], units.quads, real);
}

}  // namespace

void move_units(const Device& device, const som::MapOptions& options, float radius, Vectors sums,
                float4* scratch, const Fp16Scaling& scaling, Vectors units) {
  const som::Grid& grid = options.grid;
  const unsigned bands = divide_up(grid.height, max_band);
  launch(device, smooth_kernel,
         {{unsigned(divide_up(Index(grid.width) * sums.quads, lanes)), bands},
          {lanes, divide_up(unsigned(grid.height), bands)}},
         SmoothJob{grid, options.neighbourhood.at(radius), sums, scratch});
  const LaneGroup group(units.quads);
  launch(device, divide_kernel, {group.blocks_for(units.count), 256}, group,
         Vectors{scratch, sums.count, sums.quads}, scaling.origin(), options.spherical, units);
}

}  // namespace texelnet::cuda
