#include "cuda/gng/block_steps.cuh"

namespace texelnet::cuda {
namespace {

struct NoIndex {
  __device__ void moved(int) {}
  __device__ void added(int, int) {}
  __device__ void removed(int) {}
};

/// The scheme of Orts-Escolano and others. A block owns a graph, and its threads the nodes. One
/// reduction finds both winners, and one thread then moves them.
__global__ void __launch_bounds__(block_threads, 1)
    paper_kernel(gng::Rule rule, gng::Decay decay, const StreamJob* jobs) {
  __shared__ Key firsts[block_threads / warp_size], seconds[block_threads / warp_size];
  const StreamJob job = jobs[blockIdx.x];
  const gng::SlotView& slots = job.slots;
  const int stride = gng::stride_of(slots.dimensions);
  NoIndex none;
  Index now = slots.counts->signals, due = now;
  const auto point = [&](Index number) {
    return job.points + Index(rule.point(number, job.point_count)) * stride;
  };
  while (now < job.end) {
    if (now == due) due += quiet_signals(rule, decay, true, now);
    const float* signal = point(now);
    Winners winners;
    for (int slot = threadIdx.x; slot < slots.counts->used; slot += block_threads) {
      float square = 0;
      for (int x = 0; x < stride; x += 4) {
        const float4 a = __ldg(reinterpret_cast<const float4*>(signal + x));
        const float4 b = *reinterpret_cast<const float4*>(slots.position(slot) + x);
        for (const float gap : {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}) square += gap * gap;
      }
      winners.offer(gng::make_key(square, slot));
    }
    winners = warp_winners(winners);
    if (lane_id() == 0) {
      firsts[threadIdx.x / warp_size] = winners.first;
      seconds[threadIdx.x / warp_size] = winners.second;
    }
    __syncthreads();
    bool crowded = false;
    if (threadIdx.x < warp_size) winners = warp_winners({firsts[lane_id()], seconds[lane_id()]});
    if (threadIdx.x == 0) {
      crowded = !slots.has_room(winners);
      if (!crowded) slots.adapt(rule, signal, winners, decay.gain(now), none);
    }
    if (threadIdx.x == warp_size) asm volatile("prefetch.global.L1 [%0];" ::"l"(point(now + 1)));
    if (__syncthreads_or(crowded)) break;
    if (++now == due) keep_time(rule, decay, slots, now, none);
  }
  __syncthreads();
  if (threadIdx.x == 0) slots.counts->signals = now;
}

}  // namespace

void learn_by_paper(const Device& device, const gng::Rule& rule, const StreamJob* jobs, int count) {
  launch(device, paper_kernel, {unsigned(count), block_threads}, rule, gng::Decay(rule.beta), jobs);
}

}  // namespace texelnet::cuda
