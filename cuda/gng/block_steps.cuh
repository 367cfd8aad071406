#pragma once

#include "cuda/gng/stream_job.h"
#include "cuda/runtime/launch.cuh"

/// What both signal-by-signal kernels do with a whole block.
namespace texelnet::cuda {

using gng::Key;
using gng::Winners;

constexpr int block_threads = 1024;

__device__ inline int lane_id() { return threadIdx.x % warp_size; }

__device__ inline unsigned warp_least(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(all_lanes, value);
#else
  for (int apart = 1; apart < warp_size; apart *= 2)
    value = min(value, __shfl_xor_sync(all_lanes, value, apart));
  return value;
#endif
}

__device__ inline Key warp_least(Key key) {
  const unsigned high = warp_least(unsigned(key >> 32));
  return Key(high) << 32 | warp_least(key >> 32 == high ? unsigned(key) : ~0U);
}

__device__ inline Winners warp_winners(Winners own) {
  const Key first = warp_least(own.first);
  return {first, warp_least(own.first == first ? own.second : own.first)};
}

/// In every thread.
__device__ inline Key block_least(Key key) {
  __shared__ Key of_warps[block_threads / warp_size];
  key = warp_least(key);
  __syncthreads();
  if (lane_id() == 0) of_warps[threadIdx.x / warp_size] = key;
  __syncthreads();
  return warp_least(of_warps[lane_id()]);
}

/// The least `key(slot)` below `end`.
template <class Function>
__device__ Key least_of_slots(int end, Function key) {
  Key least = ~Key{0};
  for (int slot = threadIdx.x; slot < end; slot += block_threads) least = min(least, key(slot));
  return block_least(least);
}

/// What is due once `now` signals are done: a removal and an insertion, and the errors' decay.
template <class Finder>
__device__ void keep_time(const gng::Rule& rule, const gng::Decay& decay,
                          const gng::SlotView& slots, Index now, Finder& finder) {
  const auto worst = [&] {
    return gng::node_of(least_of_slots(slots.counts->used, [&](int slot) {
      return slots.degrees[slot] > 0 ? ~slots.error_key(slot) : ~Key{0};
    }));
  };
  if (now % rule.lambda == 0) {
    if (rule.utility_ratio > 0 && slots.counts->live >= rule.max_nodes) {
      const int most = worst();
      const Key idlest = least_of_slots(slots.counts->used, [&](int slot) {
        return slots.degrees[slot] > 0 ? gng::make_key(slots.utilities[slot], slot) : ~Key{0};
      });
      if (threadIdx.x == 0) slots.retire(rule, most, gng::node_of(idlest), finder);
      __syncthreads();
    }
    if (const int live = slots.counts->live; live < rule.max_nodes) {
      const int most = worst();
      const Key fresh = least_of_slots(
          live + 1, [&](int slot) { return slots.degrees[slot] == 0 ? Key(slot) : ~Key{0}; });
      if (threadIdx.x == 0) slots.insert(rule, most, int(fresh), finder);
    }
    __syncthreads();
  }
  if (now % decay.period == 0) {
    for (int slot = threadIdx.x; slot < slots.counts->used; slot += block_threads) {
      slots.errors[slot] *= decay.shrink;
      slots.utilities[slot] *= decay.shrink;
    }
    __syncthreads();
  }
}

/// The signals from `now` until something may be due.
__device__ inline Index quiet_signals(const gng::Rule& rule, const gng::Decay& decay, bool growing,
                                      Index now) {
  const Index to_decay = decay.period - now % decay.period;
  return growing ? min(to_decay, rule.lambda - now % rule.lambda) : to_decay;
}

}  // namespace texelnet::cuda
