#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "cuda/gng/boxes.cuh"
#include "cuda/gng/node_tree.h"
#include "cuda/runtime/launch.cuh"

namespace texelnet::cuda {
namespace {

constexpr int leaf_size = 8;

/// A complete binary tree over the nodes in Hilbert order. Box 1 is the root, the children of box i
/// are 2i and 2i + 1, and box `leaves + k` holds leaf k.
struct Tree {
  float4 *places, *boxes;
  int leaves;

  __device__ void fill_leaf(int leaf, DevicePoints nodes, const int* order) const {
    float4 box[2];
    make_empty(box);
    for (int i = leaf * leaf_size; i < (leaf + 1) * leaf_size; ++i) {
      float4 place{INFINITY, 0, 0, __int_as_float(-1)};
      if (i < nodes.count) {
        place = *reinterpret_cast<const float4*>(nodes[order[i]]);
        place.w = __int_as_float(order[i]);
        widen(box, place, place);
      }
      places[i] = place;
    }
    store(leaves + leaf, box);
  }

  __device__ void join_children(int number) const {
    const float4* children = boxes + 4 * number;
    float4 box[2] = {children[0], children[1]};
    widen(box, children[2], children[3]);
    store(number, box);
  }

  __device__ gng::Winners nearest(float4 point) const {
    gng::Winners winners;
    uint2 stack[24];  // a box that is put off, and the bits of its squared distance
    int depth = 0;
    for (unsigned box = 1;;) {
      if (box < unsigned(leaves)) {
        const float left = squared_gap(point, boxes + 4 * box),
                    right = squared_gap(point, boxes + 4 * box + 2);
        const float bound = gng::value_of(winners.second);
        box = 2 * box + (right < left);
        if (fmaxf(left, right) <= bound)
          stack[depth++] = {box ^ 1, __float_as_uint(fmaxf(left, right))};
        if (fminf(left, right) <= bound) continue;
      } else {
#pragma unroll
        for (int i = 0; i < leaf_size; ++i) {
          const float4 place = places[(box - leaves) * leaf_size + i];
          winners.offer(gng::make_key(squared_distance(point, place), __float_as_int(place.w)));
        }
      }
      do {
        if (depth == 0) return winners;
        box = stack[--depth].x;
      } while (stack[depth].y > winners.second >> 32);
    }
  }

 private:
  __device__ static void widen(float4* box, float4 low, float4 high) {
    box[0] = {fminf(box[0].x, low.x), fminf(box[0].y, low.y), fminf(box[0].z, low.z)};
    box[1] = {fmaxf(box[1].x, high.x), fmaxf(box[1].y, high.y), fmaxf(box[1].z, high.z)};
  }
  __device__ void store(int number, const float4* box) const {
    boxes[2 * number] = box[0];
    boxes[2 * number + 1] = box[1];
  }
};

int leaves_for(int nodes) { return int(std::bit_ceil(unsigned(divide_up(nodes, leaf_size)))); }

}  // namespace

Sorter::Sorter(const Device& device, int capacity)
    : device_(device),
      keys_{Buffer<gng::Key>(device, capacity), Buffer<gng::Key>(device, capacity)},
      values_{Buffer<int>(device, capacity), Buffer<int>(device, capacity)},
      scratch_(device) {}

void Sorter::sort(int count, int bits) {
  cub::DoubleBuffer<gng::Key> both_keys(keys(), keys_[1 - current_].data());
  cub::DoubleBuffer<int> both_values(values(), values_[1 - current_].data());
  std::size_t bytes = 0;
  const auto run = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values, count, 0, bits,
                                          device_.stream()));
  };
  run(nullptr);
  scratch_.reserve(Index(std::bit_ceil(bytes)));
  run(scratch_.data());
  current_ ^= both_keys.selector;
}

void sort_by_place(const Device& device, DevicePoints points, Sorter& sorter) {
  const int dimensions = std::min(points.dimensions, 3);
  for_each(device, points.count,
           [=, keys = sorter.keys(), values = sorter.values()] __device__(Index i) {
             keys[i] = gng::hilbert_code(points[int(i)], dimensions, gng::BatchEngine::point_bits);
             values[i] = int(i);
           });
  sorter.sort(points.count, std::max(dimensions, 2) * gng::BatchEngine::point_bits);
}

NodeTree::NodeTree(const Device& device, int capacity)
    : device_(device),
      sorter_(device, capacity),
      places_(device, leaves_for(capacity) * leaf_size),
      boxes_(device, 4 * leaves_for(capacity)) {}

void NodeTree::find(DevicePoints nodes, DevicePoints points, int first, int step, int count,
                    gng::Winners* winners) {
  if (nodes.dimensions > 3) {
    return for_each(device_, count, [=] __device__(Index i) {
      gng::Winners found;
      for (int node = 0; node < nodes.count; ++node) {
        found.offer(gng::make_key(
            gng::squared_distance(points[first + int(i) * step], nodes[node], nodes.dimensions),
            node));
      }
      winners[i] = found;
    });
  }
  sort_by_place(device_, nodes, sorter_);
  const Tree tree{places_.data(), boxes_.data(), leaves_for(nodes.count)};
  for_each(device_, tree.leaves, [=, order = sorter_.values()] __device__(Index leaf) {
    tree.fill_leaf(int(leaf), nodes, order);
  });
  for (int level = tree.leaves / 2; level > 0; level /= 2) {
    for_each(device_, level, [=] __device__(Index i) { tree.join_children(level + int(i)); });
  }
  for_each(device_, count, [=] __device__(Index i) {
    winners[i] = tree.nearest(*reinterpret_cast<const float4*>(points[first + int(i) * step]));
  });
}

}  // namespace texelnet::cuda
