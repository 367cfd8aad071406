#pragma once

#include <variant>

#include "cuda/graph/jobs.h"
#include "cuda/graph/tile_shapes.h"

namespace texelnet::cuda::passes {

/// The launches that carry out a plan, and the memory of its planes, which only ever grows.
class Schedule {
 public:
  Schedule(const Device& device, const Capacity& capacity);

  /// If the plan stays and only the weights change, the given planes keep their values.
  void prepare(const graph::Graph& graph, const Weights& weights, const graph::Plan& plan);

  const StoredPlane& plane(int number) const { return planes_[number]; }

  void run() const;

  /// Waits for the device, and tells whether any run has met a value that a half cannot hold.
  bool overflowed() const { return overflowed_.download(1)[0] != 0; }

 private:
  struct Part {
    Chain chain;
    std::optional<TileShape> shape;  ///< none for a direct kernel
  };

  std::vector<Part> partition(const JobBuilder& builder) const;
  void allocate_planes(const graph::Plan& plan, const std::vector<Part>& parts);

  const Device& device_;
  Capacity capacity_;
  std::vector<StoredPlane> planes_;
  std::vector<Buffer<char>> memory_;
  Buffer<PlaneReader> readers_;
  Buffer<DeviceStep> steps_;
  Buffer<int> overflowed_;
  std::vector<std::variant<DirectJob, TiledLaunch>> launches_;
};

}  // namespace texelnet::cuda::passes
