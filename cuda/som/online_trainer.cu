#include <cooperative_groups.h>

#include "cuda/som/lane_groups.cuh"
#include "cuda/som/trainers.h"
#include "data/columns.h"

namespace texelnet::cuda {
namespace {

constexpr int threads = 1024;

struct OnlineJob {
  LaneGroup group;
  som::MapOptions options;
  Vectors rows, units;   ///< the rows in the order of their steps
  const float2* cooled;  ///< the radius and the rate of each
  Key* keys;
};

/// Lane groups own units for the whole launch. In one pass over a unit they move it towards one row
/// and measure it against the next, so a row costs one barrier across the grid.
__global__ void __launch_bounds__(threads) online_kernel(OnlineJob job) {
  __shared__ Key warp_keys[threads / warp_size];
  const LaneGroup group = job.group;
  const Vectors units = job.units;
  for (int step = 0; step <= job.rows.count; ++step) {
    const int last = max(step - 1, 0), next = min(step, job.rows.count - 1);
    const int winner = step > 0 ? unit_of(__ldcg(job.keys + last)) : 0;
    const auto [radius, rate] = job.cooled[last];
    Key key = no_key;
    for (int unit = int(group.number()); __any_sync(all_lanes, unit < units.count);
         unit += int(group.count())) {
      const int quads = unit < units.count ? units.quads : 0;
      const float span = job.options.grid.squared_distance(unit, winner);
      const float pull = step > 0 ? rate * job.options.neighbourhood.at(radius).weight(span) : 0;
      float4* vector = units[unit];
      float square = 0;
#pragma unroll 4
      for (int q = group.rank(); q < quads; q += group.lanes) {
        float4 cells = vector[q];
        if (pull != 0) {
          vector[q] = cells = add_scaled(gap<true>(__ldg(job.rows[last] + q), cells), pull, cells);
        }
        square = add_squares(gap<true>(__ldg(job.rows[next] + q), cells), square);
      }
      if (job.options.spherical) {
        normalise(group, vector, quads, pull != 0);
        square = 0;
        for (int q = group.rank(); q < quads; q += group.lanes) {
          square = add_squares(gap<true>(__ldg(job.rows[next] + q), vector[q]), square);
        }
      }
      square = group.sum(square);
      if (quads > 0) key = min(key, make_key(square, unit));
    }
    if (step == job.rows.count) return;

    const auto least_of_warp = [](Key least) {
      for (int apart = 1; apart < warp_size; apart *= 2) {
        least = min(least, __shfl_xor_sync(all_lanes, least, apart));
      }
      return least;
    };
    key = least_of_warp(key);
    if (threadIdx.x % warp_size == 0) warp_keys[threadIdx.x / warp_size] = key;
    __syncthreads();
    if (threadIdx.x < warp_size) {
      key = least_of_warp(warp_keys[threadIdx.x]);
      if (threadIdx.x == 0) atomicMin(job.keys + step, key);
    }
    cooperative_groups::this_grid().sync();
  }
}

/// The host sends the rows in the order of their steps, while the GPU learns from the last lot.
class OnlineTrainer final : public DeviceTrainer {
 public:
  OnlineTrainer(const Device& device, const som::MapTask& task)
      : DeviceTrainer(device, task.steps(), task.start),
        task_{task.rows, {}, task.options},
        rows_(device),
        cooled_(device),
        keys_(device, lot_rows()) {}

 private:
  Index lot_rows() const { return std::clamp<Index>((1 << 22) / task_.rows.columns(), 1, 8192); }

  void run(Index first, Index count) override {
    const som::MapOptions& options = task_.options;
    const LaneGroup group(current().quads);
    const auto blocks = unsigned(std::min<Index>(
        divide_up(Index(current().count) * group.lanes, threads), device().multiprocessors()));
    for (const Index end = first + count; first < end; first += lot_rows()) {
      const Matrix<float> lot = task_.rows.gather(
          std::min(lot_rows(), end - first), [&](Index i) { return task_.online_row(first + i); });
      std::vector<float2> cooled(lot.rows());
      for (Index i = 0; i < lot.rows(); ++i) {
        cooled[i] = {options.radius.at(first + i, steps()),
                     data::is_empty(lot.row(i)) ? 0 : options.rate.at(first + i, steps())};
      }
      rows_.upload(lot, 0, lot.rows());
      cooled_.upload(cooled);
      keys_.clear(0xff);
      launch_together(
          device(), online_kernel, {blocks, threads},
          OnlineJob{group, options, rows_.vectors(), current(), cooled_.data(), keys_.data()});
    }
  }

  som::MapTask task_;
  VectorBuffer rows_;
  Buffer<float2> cooled_;
  Buffer<Key> keys_;
};

}  // namespace

std::unique_ptr<som::Trainer> make_online_trainer(const Device& device, const som::MapTask& task) {
  return std::make_unique<OnlineTrainer>(device, task);
}

}  // namespace texelnet::cuda
