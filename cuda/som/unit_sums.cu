#include <cub/device/device_radix_sort.cuh>

#include "cuda/som/lane_groups.cuh"
#include "cuda/som/unit_sums.h"

namespace texelnet::cuda {
namespace {

struct SumJob {
  Vectors rows;
  const int *order, *winners;  ///< sorted by winner
  const float4 *origin, *factors;
  unsigned long long* totals;
  int total_quads, run_rows;
};

/// A thread owns one quad of a run of sorted rows. It sums in registers while the winner stays the
/// same, so there are few atomic additions. Each cell is rounded on its own, so no bit depends on
/// where the runs, the chunks or the shares of ranks end.
template <bool Missing>
__global__ void __launch_bounds__(256) sum_kernel(SumJob job) {
  const Index thread = Index(blockIdx.x) * blockDim.x + threadIdx.x;
  const int quads = job.rows.quads, run_rows = job.run_rows, q = int(thread % quads);
  if (thread / quads * run_rows >= job.rows.count) return;
  const int first = int(thread / quads) * run_rows, end = min(first + run_rows, job.rows.count);
  const float4 origin = job.origin[q];
  const float4 factor = job.factors[q];
  long long sum[4] = {};
  int count[4] = {};
  // A row whose cells are all missing has no winner, and adds nothing to the first unit.
  const auto winner = [&](int i) { return Missing ? max(job.winners[i], 0) : job.winners[i]; };
  int unit = winner(first);

  const auto flush = [&](int quad, auto& cells) {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      atomicAdd(job.totals + (Index(unit) * job.total_quads + quad) * 4 + i,
                static_cast<unsigned long long>(cells[i]));
      cells[i] = 0;
    }
  };
  const auto flush_both = [&] {
    flush(q, sum);
    if (Missing || q == 0) flush(quads + q, count);
  };
  const auto add = [&](int i, float cell, float from, float scale) {
    if (Missing && isnan(cell)) return;
    sum[i] += __float2ll_rn((cell - from) * scale);
    ++count[i];
  };

  constexpr int ahead = 8;
  for (int i = first; i < end; i += ahead) {
    float4 cells[ahead];
    int winners[ahead];
#pragma unroll
    for (int k = 0; k < ahead; ++k) {
      cells[k] = __ldcs(job.rows[job.order[min(i + k, end - 1)]] + q);
      winners[k] = winner(min(i + k, end - 1));
    }
#pragma unroll
    for (int k = 0; k < ahead; ++k) {
      if (i + k >= end) break;
      if (winners[k] != unit) flush_both();
      unit = winners[k];
      add(0, cells[k].x, origin.x, factor.x);
      add(1, cells[k].y, origin.y, factor.y);
      add(2, cells[k].z, origin.z, factor.z);
      add(3, cells[k].w, origin.w, factor.w);
    }
  }
  flush_both();
}

}  // namespace

UnitSums::UnitSums(const Device& device, const std::vector<data::Column>& columns, Index rows,
                   int units)
    : device_(device),
      units_(units),
      quads_(quads_of(std::ssize(columns))),
      missing_(data::any_missing(columns, rows)),
      total_quads_(quads_ + (missing_ ? quads_ : 1)),
      factors_(device),
      totals_(device, Index(units) * total_quads_ * 4),
      floats_(device, Index(units) * total_quads_),
      numbers_(device),
      order_(device),
      sorted_winners_(device),
      scratch_(device) {
  std::vector<float> factors(4 * total_quads_, 1);
  for (std::size_t x = 0; x < columns.size(); ++x) {
    const double largest = double(rows) * columns[x].reach(float(columns[x].mean));
    if (largest > 0) factors[x] = std::ldexp(1.0F, std::min(61 - std::ilogb(largest), 126));
  }
  factors_.upload(factors);
}

std::size_t UnitSums::sort(const int* winners, int rows, void* scratch) {
  std::size_t bytes = scratch_bytes_;
  check(cub::DeviceRadixSort::SortPairs(
      scratch, bytes, winners, sorted_winners_.data(), numbers_.data(), order_.data(), rows, 0,
      std::bit_width(unsigned(units_ - 1) | 1), device_.stream()));
  return bytes;
}

void UnitSums::reserve(Index rows) {
  if (rows <= reserved_) return;
  reserved_ = rows;
  for (Buffer<int>* buffer : {&numbers_, &order_, &sorted_winners_}) buffer->reserve(rows);
  for_each(device_, rows, [to = numbers_.data()] __device__(Index i) { to[i] = int(i); });
  scratch_bytes_ = sort(nullptr, int(rows), nullptr);
  scratch_.reserve(Index(scratch_bytes_));
}

void UnitSums::add(Vectors rows, const int* winners, const Fp16Scaling& scaling) {
  sort(winners, rows.count, scratch_.data());
  sorted_ = rows.count;
  const int run_rows = quads_ < warp_size ? 128 : 64;  // Short rows crowd few addresses.
  const Index threads = Index(divide_up(rows.count, run_rows)) * quads_;
  launch(device_, missing_ ? sum_kernel<true> : sum_kernel<false>,
         {unsigned(divide_up(threads, 256)), 256},
         SumJob{rows, order_.data(), sorted_winners_.data(), scaling.origin(),
                reinterpret_cast<const float4*>(factors_.data()), totals_.data(), total_quads_,
                run_rows});
}

void UnitSums::add_ranks(const Ranks& ranks) {
  const Index count = 4 * size();
  const MatrixView totals(reinterpret_cast<std::int64_t*>(totals_.data()), 1, count, count);
  host_totals_.reshape(1, count);
  fetch<std::int64_t>(totals, host_totals_, device_.stream());
  ranks.sum(host_totals_.values());
  transfer<std::int64_t>(host_totals_, totals, device_.stream());
}

Vectors UnitSums::result() {
  const int width = 4 * total_quads_;
  for_each(device_, Index(units_) * width,
           [width, factors = factors_.data(), totals = totals_.data(),
            to = reinterpret_cast<float*>(floats_.data())] __device__(Index i) {
             to[i] = float(double(static_cast<long long>(totals[i])) / factors[i % width]);
           });
  return {floats_.data(), units_, total_quads_};
}

}  // namespace texelnet::cuda
