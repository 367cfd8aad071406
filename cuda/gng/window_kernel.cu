// Fritzke's algorithm, exactly, hundreds of signals at a time. A block guesses their winners from
// the graph as it stands, works out what would follow (window.cuh), checks each guess against the
// graph as it would be by then, and commits the signals before the first wrong one.

#include <cooperative_groups.h>

#include "cuda/gng/warp_tree.cuh"
#include "cuda/gng/window.cuh"

namespace texelnet::cuda {
namespace {

constexpr int warps = block_threads / warp_size;

/// The blocks that share a graph: a cluster, on GPUs that have them. The first owns the window, and
/// the others help with the two searches.
struct BlockCluster {
#if __CUDA_ARCH__ >= 900
  __device__ static int size() { return cooperative_groups::this_cluster().num_blocks(); }
  __device__ static void sync() {
    size() > 1 ? cooperative_groups::this_cluster().sync() : __syncthreads();
  }
  template <class T>
  __device__ static T& of_first(T& own) {
    return *cooperative_groups::this_cluster().map_shared_rank(&own, 0);
  }
#else
  __device__ static int size() { return 1; }
  __device__ static void sync() { __syncthreads(); }
  template <class T>
  __device__ static T& of_first(T& own) {
    return own;
  }
#endif
  __device__ static int rank() { return blockIdx.x % size(); }
  __device__ static int warp() { return threadIdx.x / warp_size * size() + rank(); }
};

struct Shared {
  Window window;
  WarpTree tree;
  StreamJob job;
  int count;       ///< of the window's signals; 0 tells the helpers to leave
  unsigned drift;  ///< the bits of the greatest squared distance that a node moves in the window
};

/// The stages of one window. A barrier must follow each.
struct Stages {
  const gng::Rule& rule;
  const gng::SlotView& slots;
  Window& window;
  WarpTree& tree;
  unsigned& drift;

  __device__ float4& cell(int node) const { return reinterpret_cast<float4*>(slots.cells)[node]; }

  /// A warp owns a signal.
  __device__ void guess(int count) const {
    for (int time = BlockCluster::warp(); time < count; time += warps * BlockCluster::size()) {
      const Winners winners = tree.nearest(window.signals[time]);
      if (lane_id() < 2) {
        window.guess(time, Window::Role(lane_id()),
                     gng::node_of(lane_id() == 0 ? winners.first : winners.second));
      }
    }
  }

  /// As many threads own a signal as there are to spare. The window ends before a node could run
  /// out of links, and after one has lost its last.
  __device__ void find_neighbours(int count) const {
    const int parts = min(1 << (31 - __clz(block_threads / count)), 16);
    const int time = threadIdx.x / parts, part = threadIdx.x % parts;
    if (time >= count) return;
    const int first = window.winner(time, Window::first),
              second = window.winner(time, Window::second);
    if (part < 2) {
      const int node = part == 0 ? first : second;
      int links = slots.degrees[node];
      window.for_each_pair(node, time + 1, [&](int, Window::Role, int) { ++links; });
      if (links > slots.width) window.end_at(time);
    }
    window.for_each_edge(rule, slots, first, time, part, parts, [&](int other, int age) {
      const bool expires = age == rule.max_age && other != second;
      window.add_neighbour(time, expires ? Window::expiring_neighbour : Window::neighbour, other);
      if (!expires) return;
      window.expiries[time] = true;
      if (may_be_left_alone(other, first, time)) window.end_at(time + 1);
    });
  }

  /// Not if it has another edge now that cannot have expired by then.
  __device__ bool may_be_left_alone(int node, int leaving, int time) const {
    const int own_wins = window.wins(node, -1, time);
    for (int i = 0; i < slots.degrees[node]; ++i) {
      const gng::Link link = slots.links_of(node)[i];
      const int age = slots.age(node, link) + own_wins + window.wins(link.node, -1, time);
      if (link.node != leaving && age <= rule.max_age) return false;
    }
    return true;
  }

  /// A thread owns an event. The boxes grow to hold every place that a node passes through.
  __device__ void trace(int count) const {
    const int end = max(window.end(), 1);
    if (const int time = block_threads - 1 - threadIdx.x; time < end) stamp(time, end);
    float furthest = 0;
    for (int number = threadIdx.x; number < window.event_count(); number += block_threads) {
      const Window::Event event = window.event(number);
      if (event.time() >= end) continue;
      const float4 from = cell(event.node);
      if (number < 2 * count) {
        const float4 then = window.position(rule, event.node, from, event.time());
        (&window.squares[0].x)[number] = squared_distance(window.signals[event.time()], then);
      }
      if (event.role() == Window::second) continue;
      const float4 to = window.position(rule, event.node, from, event.time() + 1);
      tree.enclose(event.node, to);
      furthest = fmaxf(furthest, squared_distance(from, to));
    }
    const unsigned bits = ~warp_least(~__float_as_uint(furthest));
    if (lane_id() == 0) atomicMax(&drift, bits);
  }

  __device__ void stamp(int time, int end) const {
    const int first = window.winner(time, Window::first),
              second = window.winner(time, Window::second);
    window.stamps[time] = slots.wins[first] + slots.wins[second] +
                          window.wins(first, -1, time + 1) + window.wins(second, -1, time + 1);
    int next = end;
    window.for_each_pair(first, end, [&](int then, Window::Role, int other) {
      if (other == second && then > time) next = min(next, then);
    });
    window.rejoined[time] = short(next);
  }

  /// A warp owns a signal, and looks for a node that would beat its second winner.
  __device__ void verify() const {
    const float slack = sqrtf(__uint_as_float(drift));
    for (int time = BlockCluster::warp();; time += warps * BlockCluster::size()) {
      if (time >= __shfl_sync(all_lanes, lane_id() == 0 ? window.end_at(INT_MAX) : 0, 0)) return;
      const int first = window.winner(time, Window::first),
                second = window.winner(time, Window::second);
      const float4 signal = window.signals[time];
      const float2 squares = window.squares[time];
      const Key bar = gng::make_key(squares.y, second);
      const float reach = 1.001F * (sqrtf(squares.y) + slack) + 1e-18F;
      bool wrong = gng::make_key(squares.x, first) > bar;
      tree.for_each_near(signal, squares.y, [&](float4 place) {
        const int node = __float_as_int(place.w);
        if (node == first || node == second || squared_distance(signal, place) > reach * reach)
          return;
        wrong |= gng::make_key(squared_distance(signal, window.position(rule, node, place, time)),
                               node) < bar;
      });
      if (wrong) window.end_at(time);
    }
  }

  /// The thread of a node's last move owns its position, and that of its last other event its
  /// links.
  __device__ void commit(int end) const {
    for (int number = threadIdx.x; number < window.event_count(); number += block_threads) {
      const Window::Event event = window.event(number);
      if (event.time() >= end) continue;
      bool moves = event.role() != Window::second, relinks = event.role() != Window::neighbour;
      window.for_each_event(event.node, end, [&](Window::Event other) {
        moves &= other.order <= event.order || other.role() == Window::second;
        relinks &= other.order <= event.order || other.role() == Window::neighbour;
      });
      if (moves)
        tree.store(event.node,
                   cell(event.node) = window.position(rule, event.node, cell(event.node), end));
      if (relinks) relink(event.node, end);
    }
  }

  /// A node that is left alone has just expired as a neighbour, so this thread has moved it too.
  __device__ void relink(int node, int end) const {
    gng::Link* links = slots.links_of(node);
    int degree = slots.degrees[node];
    float error = slots.errors[node], utility = slots.utilities[node];
    window.for_each_in_order<~(1U << Window::neighbour)>(
        node, end, [&](int time, Window::Role role) {
          const bool won = role == Window::first;
          const int other = window.winner(time, won ? Window::second : Window::first);
          if (role == Window::expiring_neighbour) {
            if (const int at = find_link(links, degree, other); at < degree)
              links[at] = links[--degree];
          } else if (window.rejoined[time] >= end) {
            const int at = find_link(links, degree, other);
            links[at] = {other, window.stamps[time]};
            degree += at == degree;
          }
          if (!won) return;
          const float2 squares = window.squares[time];
          error += window.gains[time] * squares.x;
          utility += window.gains[time] * (squares.y - squares.x);
          for (int i = window.expiries[time] ? degree - 1 : -1; i >= 0; --i) {
            window.for_each_event(links[i].node, time + 1, [&](Window::Event of_other) {
              if (of_other.time() == time && of_other.role() == Window::expiring_neighbour)
                links[i] = links[--degree];
            });
          }
        });
    slots.errors[node] = error;
    slots.utilities[node] = utility;
    slots.degrees[node] = degree;
    if (degree > 0) return;
    atomicSub(&slots.counts->live, 1);
    slots.vacate(node, tree);
  }

  /// Returns the signals that were learnt: none only if a node has no room for another link.
  __device__ int run(int count) const {
    BlockCluster::sync();
    guess(count);
    BlockCluster::sync();
    find_neighbours(count);
    __syncthreads();
    trace(count);
    BlockCluster::sync();
    verify();
    BlockCluster::sync();
    const int end = window.end();
    if (end == 0) return __syncthreads_or(threadIdx.x == 0 && learn_one());
    if (int(threadIdx.x) < end)
      atomicAdd(&slots.wins[window.winner(threadIdx.x, Window::first)], 1);
    commit(end);
    __syncthreads();
    return end;
  }

  /// The first guess is always right, even if its events did not fit.
  __device__ bool learn_one() const {
    const Winners winners{gng::make_key(window.squares[0].x, window.winner(0, Window::first)),
                          gng::make_key(window.squares[0].y, window.winner(0, Window::second))};
    if (!slots.has_room(winners)) return false;
    slots.adapt(rule, &window.signals[0].x, winners, window.gains[0], tree);
    return true;
  }
};

/// Meets the first block at each of its `BlockCluster::sync`s. It searches a copy of that block's
/// tree.
__device__ void help(const gng::Rule& rule, Shared& own) {
  Shared& first = BlockCluster::of_first(own);
  const Stages stages{rule, own.job.slots, first.window, own.tree, first.drift};
  for (BlockCluster::sync(); first.count > 0; BlockCluster::sync()) {
    if (threadIdx.x == 0) own.tree = first.tree;
    __syncthreads();
    stages.guess(first.count);
    BlockCluster::sync();
    BlockCluster::sync();
    stages.verify();
    BlockCluster::sync();
  }
  BlockCluster::sync();
}

__global__ void __launch_bounds__(block_threads, 1)
    window_kernel(const __grid_constant__ gng::Rule rule, gng::Decay decay, const StreamJob* jobs) {
  extern __shared__ __align__(16) char memory[];
  Shared& shared = *reinterpret_cast<Shared*>(memory);
  auto& [window, tree, job, shared_count, drift] = shared;
  if (threadIdx.x == 0) job = jobs[blockIdx.x / BlockCluster::size()];
  __syncthreads();
  if (BlockCluster::rank() > 0) return help(rule, shared);
  const gng::SlotView& slots = job.slots;
  const Stages stages{rule, slots, window, tree, drift};

  Index now = slots.counts->signals, stale_at = now;
  for (int size = warps; now < job.end;) {
    const int live = slots.counts->live;
    if (now >= stale_at || tree.is_worn()) {
      tree.build(slots, job.tree);
      stale_at = now + 1000 + Index(100) * live;
    }
    const bool growing = live < rule.max_nodes || rule.utility_ratio > 0;
    const int count = int(
        min(min(job.end - now, quiet_signals(rule, decay, growing, now)), Index(min(size, live))));
    window.clear(count);
    if (int(threadIdx.x) < count) {
      const Index number = now + threadIdx.x;
      window.signals[threadIdx.x] =
          reinterpret_cast<const float4*>(job.points)[rule.point(number, job.point_count)];
      window.gains[threadIdx.x] = decay.gain(number);
      window.expiries[threadIdx.x] = false;
    }
    if (threadIdx.x == 0) drift = 0, shared_count = count;
    const int learnt = stages.run(count);
    if (learnt == 0) break;
    // A window that ends early has wasted the rest, so the next is nearer to what was learnt.
    if (learnt < count) size = round_up((size + learnt) / 2 + 1, warps);
    if (learnt == size) size = 2 * size;
    size = min(size, Window::max_signals);
    keep_time(rule, decay, slots, now += learnt, tree);
  }
  __syncthreads();
  if (threadIdx.x == 0) slots.counts->signals = now, shared_count = 0;
  BlockCluster::sync();
  BlockCluster::sync();  // The helpers have read that.
}

}  // namespace

bool prepare_windows(const Device& device) {
  if (Index(sizeof(Shared)) + 1024 > device.max_shared_bytes()) return false;
  check(cudaFuncSetAttribute(window_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             sizeof(Shared)));
  return true;
}

void learn_by_windows(const Device& device, const gng::Rule& rule, const StreamJob* jobs,
                      int count) {
  cudaFuncAttributes built;
  check(cudaFuncGetAttributes(&built, window_kernel));
  // Helpers pay only for long windows, and while multiprocessors are left over.
  const bool long_windows =
      rule.max_nodes >= 2000 && (rule.lambda >= 200 || rule.utility_ratio == 0);
  unsigned cluster_size = built.ptxVersion >= 90 && device.allows_hopper() && long_windows ? 8 : 1;
  while (cluster_size > 1 && int(cluster_size) * count > device.multiprocessors() * 3 / 4)
    cluster_size /= 2;
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {cluster_size, 1, 1};
  const cudaLaunchConfig_t config{cluster_size * count, block_threads, sizeof(Shared),
                                  device.stream(),      &cluster,      cluster_size > 1};
  check(cudaLaunchKernelEx(&config, window_kernel, rule, gng::Decay(rule.beta), jobs));
}

}  // namespace texelnet::cuda
