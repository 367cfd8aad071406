#pragma once

#include "cuda/gng/block_steps.cuh"
#include "cuda/gng/boxes.cuh"
#include "gng/hilbert.h"

namespace texelnet::cuda {

/// A tree of boxes that a warp searches together: a lane for each of the 32 places of a leaf, and
/// for each of the 32 leaves of a branch. Boxes only grow, as in `gng::BoxTree`. It lives in shared
/// memory, and its arrays in global memory.
class WarpTree {
 public:
  /// By the whole block.
  __device__ void build(const gng::SlotView& slots, const TreeMemory& memory) {
    const int live = slots.counts->live, used = slots.counts->used;
    __syncthreads();
    if (threadIdx.x == 0) {
      memory_ = memory;
      cells_ = reinterpret_cast<const float4*>(slots.cells);
      leaves_ = TreeMemory::leaves_for(live);
      branches_ = divide_up(leaves_, warp_size);
      spare_ = live / 8;
    }
    // The codes span the graph itself, which may have left the first frame far behind.
    const float* some = slots.position(int(least_of_slots(
        used, [&](int slot) { return slots.degrees[slot] > 0 ? Key(slot) : ~Key{0}; })));
    const auto reach = [&](int axis, float sign) {
      return gng::value_of(~least_of_slots(used, [&](int slot) {
        const float away = sign * (slots.position(slot)[axis] - some[axis]);
        return slots.degrees[slot] > 0 && away > 0 ? ~gng::make_key(away, 0) : ~Key{0};
      }));
    };
    float low[3], side = 1e-30F;
    for (int axis = 0; axis < 3; ++axis) {
      const float below = reach(axis, -1);
      low[axis] = some[axis] - below;
      side = fmaxf(side, below + reach(axis, 1));
    }
    const int size = 2 << (31 - __clz(used - 1));
    for (int slot = threadIdx.x; slot < size; slot += block_threads) {
      memory.keys[slot] = ~Key{0};
      if (slot >= used || slots.degrees[slot] == 0) continue;
      float place[3];
      for (int axis = 0; axis < 3; ++axis)
        place[axis] = 2 * (slots.position(slot)[axis] - low[axis]) / side - 1;
      memory.keys[slot] = gng::hilbert_code(place, slots.dimensions, 13) << 24 | slot;
    }
    sort(memory.keys, size);
    for (int i = threadIdx.x; i < TreeMemory::boxes_for(leaves_); i += block_threads)
      make_empty(memory.boxes + 2 * i);
    for (int i = threadIdx.x; i < leaves_ * warp_size; i += block_threads)
      memory.places[i] = free_place();
    __syncthreads();
    for (int i = threadIdx.x; i < live; i += block_threads) {
      put(int(memory.keys[i] & 0xffffff),
          i / TreeMemory::leaf_fill * warp_size + i % TreeMemory::leaf_fill);
    }
    __syncthreads();
  }

  __device__ bool is_worn() const { return spare_ < 0; }

  /// By a whole warp, nearest boxes first.
  __device__ Winners nearest(float4 point) const {
    Winners own;
    unsigned bound = 0x7f7fffff;  // No box is entered that is further than a second node.
    const auto in_order = [&](bool real, const float4* boxes, auto enter) {
      unsigned key = real ? tagged(squared_gap(point, boxes + 2 * lane_id())) : ~0U;
      for (unsigned least; (least = warp_least(key)) <= bound;) {
        if (key == least) key = ~0U;
        enter(int(least % warp_size));
      }
    };
    for (int first = 0; first < branches_; first += warp_size) {
      in_order(first + lane_id() < branches_, branch_box(first), [&](int i) {
        const int first_leaf = (first + i) * warp_size;
        in_order(true, leaf_box(first_leaf), [&](int k) {
          const float4 place = memory_.places[(first_leaf + k) * warp_size + lane_id()];
          own.offer(gng::make_key(squared_distance(point, place), __float_as_int(place.w)));
          const unsigned near = tagged(gng::value_of(own.first));
          bound = warp_least(warp_least(near) == near ? unsigned(own.second >> 32) : near) | 31;
        });
      });
    }
    return warp_winners(own);
  }

  /// By a whole warp. Gives `visit` every place of each leaf within the radius, one to a lane.
  template <class Visit>
  __device__ void for_each_near(float4 point, float squared_radius, Visit visit) const {
    const auto within = [&](bool real, const float4* boxes) {
      return __ballot_sync(all_lanes,
                           real && squared_gap(point, boxes + 2 * lane_id()) <= squared_radius);
    };
    for (int first = 0; first < branches_; first += warp_size) {
      for (unsigned a = within(first + lane_id() < branches_, branch_box(first)); a != 0;
           a &= a - 1) {
        const int first_leaf = (first + __ffs(a) - 1) * warp_size;
        for (unsigned b = within(true, leaf_box(first_leaf)); b != 0; b &= b - 1) {
          visit(memory_.places[(first_leaf + __ffs(b) - 1) * warp_size + lane_id()]);
        }
      }
    }
  }

  /// Grows the boxes of a node to hold `point`. Threads may do so at once.
  __device__ void enclose(int node, float4 point) const {
    const int leaf = memory_.place_of[node] / warp_size;
    if (grow(leaf_box(leaf), point)) grow(branch_box(leaf / warp_size), point);
  }

  /// The boxes must hold the position already.
  __device__ void store(int node, float4 position) const {
    position.w = __int_as_float(node);
    memory_.places[memory_.place_of[node]] = position;
  }

  __device__ void moved(int node) const {
    store(node, cells_[node]);
    enclose(node, cells_[node]);
  }

  __device__ void added(int node, int near) {
    int place = memory_.place_of[near] | (warp_size - 1);
    while (__float_as_int(memory_.places[place].w) >= 0)
      place = (place > 0 ? place : leaves_ * warp_size) - 1;
    put(node, place);
    --spare_;
  }

  __device__ void removed(int node) const { memory_.places[memory_.place_of[node]] = free_place(); }

 private:
  __device__ static float4 free_place() { return {INFINITY, 0, 0, __int_as_float(-1)}; }

  /// A squared distance with the lane in its lowest bits.
  __device__ static unsigned tagged(float square) {
    return (__float_as_uint(square) & ~31U) | lane_id();
  }

  __device__ float4* leaf_box(int leaf) const { return memory_.boxes + 2 * leaf; }
  __device__ float4* branch_box(int branch) const {
    return leaf_box(branches_ * warp_size + branch);
  }

  __device__ void put(int node, int place) const {
    memory_.place_of[node] = place;
    moved(node);
  }

  /// Floats order as integers if they are positive, and the other way round if not.
  __device__ static bool grow(float4* box, float4 point) {
    const float4 low = box[0], high = box[1];
    bool grew = false;
    const auto along = [&](float value, float least, float most, float* corner) {
      const int bits = __float_as_int(value);
      auto* as_int = reinterpret_cast<int*>(corner);
      auto* as_unsigned = reinterpret_cast<unsigned*>(corner);
      if (value < least) bits >= 0 ? atomicMin(as_int, bits) : atomicMax(as_unsigned, bits);
      if (value > most) bits >= 0 ? atomicMax(as_int + 4, bits) : atomicMin(as_unsigned + 4, bits);
      grew |= value < least || value > most;
    };
    along(point.x, low.x, high.x, &box->x);
    along(point.y, low.y, high.y, &box->y);
    along(point.z, low.z, high.z, &box->z);
    return grew;
  }

  /// A bitonic sort. It is rare enough to run in global memory.
  __device__ static void sort(Key* keys, int size) {
    for (int run = 2; run <= size; run *= 2) {
      for (int apart = run / 2; apart > 0; apart /= 2) {
        __syncthreads();
        for (int pair = threadIdx.x; pair < size / 2; pair += block_threads) {
          const int i = 2 * pair - (pair & (apart - 1));
          const Key a = keys[i], b = keys[i + apart];
          if ((a > b) == ((i & run) == 0)) keys[i] = b, keys[i + apart] = a;
        }
      }
    }
    __syncthreads();
  }

  TreeMemory memory_;
  const float4* cells_;
  int leaves_, branches_;
  int spare_;  ///< insertions until the next build
};

}  // namespace texelnet::cuda
