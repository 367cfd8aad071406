#pragma once

#include "cuda/gng/block_steps.cuh"

namespace texelnet::cuda {

/// `degree` if there is none. It never stops early, so that its loads can overlap.
__device__ inline int find_link(const gng::Link* links, int degree, int other) {
  int found = degree;
#pragma unroll 4
  for (int i = 0; i < degree; ++i) found = links[i].node == other ? i : found;
  return found;
}

/// A guess at what the next signals will do, in shared memory.
///
/// Given the two winners of each signal, an edge's history follows from counting wins, and a node's
/// path from the signals that move it. So the state of any node or edge before any signal can be
/// worked out alone, while the graph stays as it is. A time is a signal's place in the window.
class Window {
 public:
  static constexpr int max_signals = 512;

  enum Role { first, second, neighbour, expiring_neighbour };

  /// One node's part in one signal.
  struct Event {
    int node;
    short next;   ///< in its bucket
    short order;  ///< 4 · time + role

    __device__ int time() const { return order / 4; }
    __device__ Role role() const { return Role(order % 4); }
  };

  float4 signals[max_signals];
  float2 squares[max_signals];  ///< to the two winners, where they will be by then
  float gains[max_signals];
  unsigned stamps[max_signals];  ///< of the edge between the winners
  short rejoined[max_signals];   ///< when the same two next win together
  bool expiries[max_signals];    ///< whether an edge of the first winner expires

  /// By the whole block.
  __device__ void clear(int count) {
    for (int i = threadIdx.x; i < buckets; i += block_threads) heads_[i] = -1;
    for (int i = threadIdx.x; i < pair_buckets; i += block_threads) pair_heads_[i] = -1;
    if (threadIdx.x == 0) events_used_ = 2 * count, end_ = count;
  }

  /// The signals before this time are not yet known to be wrong.
  __device__ int end() const { return end_; }
  /// Returns the end as it was, while other threads may be lowering it.
  __device__ int end_at(int time) { return atomicMin(&end_, time); }

  __device__ void guess(int time, Role role, int node) {
    const int number = 2 * time + role;
    link(number, node, time, role);
    pair_next_[number] = short(atomicExch(&pair_heads_[node % pair_buckets], number));
  }
  __device__ int winner(int time, Role role) const { return events_[2 * time + role].node; }

  __device__ void add_neighbour(int time, Role role, int node) {
    const int number = atomicAdd(&events_used_, 1);
    number < max_events ? link(number, node, time, role) : void(end_at(time));
  }

  __device__ int event_count() const { return min(events_used_, max_events); }
  __device__ Event event(int number) const { return events_[number]; }

  template <class Visit>
  __device__ void for_each_event(int node, int before, Visit visit) const {
    for (int number = heads_[node % buckets]; number >= 0;) {
      const Event found = events_[number];
      if (found.node == node && found.time() < before) visit(found);
      number = found.next;
    }
  }

  /// `visit(time, role)`, for the roles whose bits are set in `Roles`. One walk of the list orders
  /// 32 times, as bits.
  template <unsigned Roles, class Visit>
  __device__ void for_each_in_order(int node, int before, Visit visit) const {
    for (int from = 0; from < before;) {
      unsigned times[4] = {};
      int next = before;
      for_each_event(node, before, [&](Event found) {
        if ((Roles >> found.role() & 1) == 0 || found.time() < from) return;
        if (found.time() >= from + 32) next = min(next, found.time());
#pragma unroll
        for (int role = 0; role < 4; ++role) {
          if (found.role() == role && found.time() < from + 32)
            times[role] |= 1U << (found.time() - from);
        }
      });
      for (unsigned all = times[0] | times[1] | times[2] | times[3]; all != 0; all &= all - 1) {
        const unsigned bit = all & -all;
        visit(from + __ffs(all) - 1, times[0] & bit   ? first
                                     : times[1] & bit ? second
                                     : times[2] & bit ? neighbour
                                                      : expiring_neighbour);
      }
      from = next;
    }
  }

  /// `visit(time, role, other)` for the signals of which the node is a winner.
  template <class Visit>
  __device__ void for_each_pair(int node, int before, Visit visit) const {
    for (int number = pair_heads_[node % pair_buckets]; number >= 0; number = pair_next_[number]) {
      if (events_[number].node == node && number / 2 < before) {
        visit(number / 2, Role(number % 2), events_[number ^ 1].node);
      }
    }
  }

  __device__ int wins(int node, int after, int before) const {
    int count = 0;
    for_each_pair(node, before,
                  [&](int time, Role role, int) { count += role == first && time > after; });
    return count;
  }

  /// Where a node that is at `place` now will be.
  __device__ float4 position(const gng::Rule& rule, int node, float4 place, int before) const {
    for_each_in_order<~(1U << second)>(node, before, [&](int time, Role role) {
      const float rate = role == first ? rule.winner_rate : rule.neighbour_rate;
      const float4 to = signals[time];
      place = {gng::moved(place.x, to.x, rate), gng::moved(place.y, to.y, rate),
               gng::moved(place.z, to.z, rate)};
    });
    return place;
  }

  /// `visit(other, age)` for the edges that a node will have; `parts` threads share them out.
  template <class Visit>
  __device__ void for_each_edge(const gng::Rule& rule, const gng::SlotView& slots, int node,
                                int before, int part, int parts, Visit visit) const {
    const gng::Link* links = slots.links_of(node);
    const int degree = slots.degrees[node];
    const auto last_joined = [&](int other) {
      int last = -1;
      for_each_pair(node, before,
                    [&](int time, Role, int to) { last = to == other ? max(last, time) : last; });
      return last;
    };
    const auto offer = [&](int other, int joined, int age) {
      age += wins(node, joined, before) + wins(other, joined, before);
      if (age <= rule.max_age) visit(other, age);
    };
    for (int i = part; i < degree; i += parts) {
      const gng::Link old = links[i];
      const int joined = last_joined(old.node);
      offer(old.node, joined, joined < 0 ? slots.age(node, old) : 0);
    }
    for_each_pair(node, before, [&](int time, Role, int other) {
      if ((time & (parts - 1)) != part || last_joined(other) != time) return;
      if (find_link(links, degree, other) == degree) offer(other, time, 0);
    });
  }

 private:
  static constexpr int buckets = 4096, pair_buckets = 4096, max_events = 10 * max_signals;

  __device__ void link(int number, int node, int time, Role role) {
    events_[number] = {node, short(atomicExch(&heads_[node % buckets], number)),
                       short(4 * time + role)};
  }

  alignas(
      8) Event events_[max_events];  ///< two for each signal's winners, and then the neighbours'
  int heads_[buckets], pair_heads_[pair_buckets];
  short pair_next_[2 * max_signals];
  int events_used_, end_;
};

}  // namespace texelnet::cuda
