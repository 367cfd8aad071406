#pragma once

#include "cuda/runtime/buffer.h"
#include "gng/batch.h"

namespace texelnet::cuda {

/// Padded points or nodes in device memory.
struct DevicePoints {
  float* cells;
  int count, dimensions;

  TEXELNET_PORTABLE float* operator[](int number) const {
    return cells + Index(number) * gng::stride_of(dimensions);
  }
};

/// CUB's radix sort, with its memory. It is stable.
class Sorter {
 public:
  Sorter(const Device& device, int capacity);

  /// Fill these, sort, and read them.
  gng::Key* keys() const { return keys_[current_].data(); }
  int* values() const { return values_[current_].data(); }

  void sort(int count, int bits);

 private:
  const Device& device_;
  std::array<Buffer<gng::Key>, 2> keys_;
  std::array<Buffer<int>, 2> values_;
  Buffer<char> scratch_;
  int current_ = 0;
};

/// Leaves the numbers of the points in the sorter's values, by their Hilbert codes.
void sort_by_place(const Device& device, DevicePoints points, Sorter& sorter);

/// Finds the two nearest nodes for many points at once, a thread for each.
class NodeTree {
 public:
  NodeTree(const Device& device, int capacity);

  /// For points `first`, `first + step` and so on. Past three dimensions it measures every node.
  void find(DevicePoints nodes, DevicePoints points, int first, int step, int count,
            gng::Winners* winners);

 private:
  const Device& device_;
  Sorter sorter_;
  Buffer<float4> places_, boxes_;
};

}  // namespace texelnet::cuda
