#include "cuda/som/smoothing.h"
#include "cuda/som/teams.cuh"

namespace texelnet::cuda {
namespace {

constexpr int strip = 8;  // units side by side

/// The neighbourhood, for each parity of the target's row, each number of rows up or down, and
/// each number of units across.
struct WeightTable {
  TEXELNET_PORTABLE int strips() const { return divide_up(grid.width, strip); }
  TEXELNET_PORTABLE int span() const { return 2 * strip * strips(); }
  TEXELNET_PORTABLE Index size() const { return Index(2) * grid.height * span(); }

  /// The entry for no units across.
  __device__ const float* middle(int target_row, int source_row) const {
    const int line = target_row % 2 * grid.height + abs(source_row - target_row);
    return data + Index(line) * span() + span() / 2;
  }

  __device__ void fill(Index i, som::Neighbourhood neighbourhood, float radius) const {
    const int across = int(i % span()) - span() / 2, line = int(i / span());
    const int parity = line / grid.height, down = line % grid.height;
    const float x = float(across) + grid.shift(parity + down) - grid.shift(parity);
    data[i] =
        abs(across) < grid.width ? neighbourhood.weight(grid.squared_span(x, down), radius) : 0;
  }

  som::Grid grid;
  float* data;
};

/// A thread owns one quad of a strip of units, and adds a strip of sources at a time: 12 loads for
/// 256 multiply-adds. The warps of a block own the same quads, and so share the sources. Blocks
/// with the same x take turns at the source rows, which keeps small maps from starving the GPU.
__global__ void __launch_bounds__(256)
    smooth_kernel(WeightTable table, Vectors sums, int lanes, float4* smooth) {
  const som::Grid& grid = table.grid;
  const int strips = table.strips();
  const Index thread = Index(blockIdx.x) * blockDim.x + threadIdx.x;
  const int place = int(thread / lanes % (strips * grid.height));
  const int q = int(thread / lanes / (strips * grid.height) * lanes + thread % lanes);
  if (q >= sums.quads) return;
  const int row = place / strips, left = place % strips * strip;

  float4 total[strip] = {};
  for (int y = blockIdx.y; y < grid.height; y += gridDim.y) {
    const float* middle = table.middle(row, y);
    if (__ldg(middle) == 0) continue;  // It is the greatest of its line.
    for (int x = 0; x < grid.width; x += strip) {
      float weights[2 * strip], any = 0;  // for 8 units to the left up to 7 to the right
#pragma unroll
      for (int i = 0; i < 2 * strip; i += 4) {
        const float4 four = __ldg(reinterpret_cast<const float4*>(middle + x - left - strip + i));
        weights[i] = four.x, weights[i + 1] = four.y, weights[i + 2] = four.z,
        weights[i + 3] = four.w;
        any += four.x + four.y + four.z + four.w;
      }
      if (any == 0) continue;
      float4 sources[strip];
#pragma unroll
      for (int s = 0; s < strip; ++s) {
        sources[s] = x + s < grid.width ? __ldg(sums[y * grid.width + x + s] + q) : float4{};
      }
#pragma unroll
      for (int s = 0; s < strip; ++s) {
#pragma unroll
        for (int t = 0; t < strip; ++t) {
          total[t] = add_scaled(sources[s], weights[strip + s - t], total[t]);
        }
      }
    }
  }
  smooth += (Index(blockIdx.y) * sums.count + row * grid.width + left) * sums.quads + q;
#pragma unroll
  for (int t = 0; t < strip; ++t) {
    if (left + t < grid.width) smooth[Index(t) * sums.quads] = total[t];
  }
}

/// A team owns a unit.
__global__ void divide_kernel(Team team, Vectors smooth, int parts, const float4* origin,
                              bool spherical, Vectors units) {
  const bool real = team.number() < units.count;
  const int unit = real ? int(team.number()) : 0;
  const auto gather = [&](int q) {
    float4 sum{};
    for (int part = 0; part < parts; ++part) {
      sum = add_scaled(__ldg(smooth[part * units.count + unit] + q), 1, sum);
    }
    return sum;
  };
  const bool count_each = smooth.quads == 2 * units.quads;
  const float4 shared_weight = gather(units.quads);
  for (int q = team.rank(); q < units.quads && real; q += team.lanes) {
    const float4 sum = gather(q), weight = count_each ? gather(units.quads + q) : shared_weight;
    const float4 from = origin[q], old = units[unit][q];
    const auto mean = [](float o, float s, float w, float kept) {
      return w > 0 ? o + s / w : kept;
    };
    units[unit][q] = {mean(from.x, sum.x, weight.x, old.x), mean(from.y, sum.y, weight.y, old.y),
                      mean(from.z, sum.z, weight.z, old.z), mean(from.w, sum.w, weight.w, old.w)};
  }
  if (spherical) normalise(team, units[unit], units.quads, real);
}

/// How the work is cut. It depends on the job alone, so that every GPU rounds alike.
struct Split {
  Split(const WeightTable& table, int quads)
      : lanes(std::min(quads, warp_size)),
        threads(Index(table.strips()) * table.grid.height * round_up(quads, lanes)),
        parts(int(std::clamp<Index>(200'000 / threads, 1, std::min(table.grid.height, 16)))) {}

  int lanes;
  Index threads;
  int parts;
};

}  // namespace

Smoothing::Smoothing(const Device& device, const som::MapOptions& options, Vectors sums)
    : device_(device),
      options_(options),
      weights_(device, WeightTable{options.grid}.size()),
      smooth_(device, Index(Split({options.grid}, sums.quads).parts) * sums.count * sums.quads) {}

void Smoothing::move_units(Vectors sums, float radius, const Frame& frame, Vectors units) {
  const WeightTable table{options_.grid, weights_.data()};
  for_each(device_, table.size(),
           [table, radius, neighbourhood = options_.neighbourhood] __device__(Index i) {
             table.fill(i, neighbourhood, radius);
           });
  const Split split(table, sums.quads);
  launch(device_, smooth_kernel,
         {{unsigned(divide_up(split.threads, 256)), unsigned(split.parts)}, 256}, table, sums,
         split.lanes, smooth_.data());
  const Team team(units.quads);
  launch(device_, divide_kernel, {team.blocks_for(units.count), 256}, team,
         Vectors{smooth_.data(), sums.count, sums.quads}, split.parts, frame.origin(),
         options_.spherical, units);
}

}  // namespace texelnet::cuda
