#include <cub/device/device_select.cuh>

#include "cuda/gng/batch_engine.h"
#include "cuda/gng/node_tree.h"
#include "cuda/runtime/launch.cuh"

namespace texelnet::cuda {

using gng::Cell;
using gng::Key;

// Not in an unnamed namespace, and with public members, as lambdas for the device require.
class CudaBatch final : public gng::BatchEngine {
 public:
  CudaBatch(const Device& device, const gng::Points& points, const gng::Points& nodes,
            int max_nodes)
      : device_(device),
        point_cells_(device, points.values.size()),
        node_cells_(device, max_nodes * points.values.columns()),
        points_{point_cells_.data(), points.count(), points.dimensions},
        nodes_{node_cells_.data(), nodes.count(), points.dimensions},
        tree_(device, max_nodes),
        sorter_(device, std::max(points.count(), max_nodes)),
        winners_(device, points.count()),
        cells_(device, max_nodes),
        sums_(device, Index(max_nodes) * points.dimensions),
        totals_(device, 1) {
    node_cells_.upload(nodes.values);
    upload_in_order(points);
  }

  void upload_in_order(const gng::Points& points) {
    Buffer<float> given(device_);
    given.upload(points.values);
    const DevicePoints from{given.data(), points_.count, points_.dimensions};
    sort_by_place(device_, from, sorter_);
    const int stride = gng::stride_of(from.dimensions);
    for_each(device_, points.values.size(),
             [=, to = points_.cells, order = sorter_.values()] __device__(Index i) {
               to[i] = from[order[i / stride]][i % stride];
             });
    check(cudaStreamSynchronize(device_.stream()));
  }

  Totals move(const Sample& sample) override {
    tree_.find(nodes_, points_, sample.first, sample.step, sample.count, winners_.data());
    const DevicePoints points = points_, nodes = nodes_;
    Cell* cells = cells_.data();
    Key* sums = sums_.data();
    cells_.clear();
    sums_.clear();
    totals_.clear();
    for_each(device_, sample.count, [=, winners = winners_.data()] __device__(Index i) {
      const int point = sample.first + int(i) * sample.step, node = gng::node_of(winners[i].first);
      const float square = gng::value_of(winners[i].first);
      atomicAdd(&cells[node].count, 1);
      atomicAdd(&cells[node].error, Cell::fixed_error(square, sample.error_unit));
      atomicMax(&cells[node].furthest, gng::make_key(square, point));
      for (int x = 0; x < points.dimensions; ++x) {
        atomicAdd(&sums[Index(node) * points.dimensions + x], Cell::fixed(points[point][x]));
      }
    });
    // A thread owns 16 nodes, so that few meet at the totals.
    const int threads = divide_up(nodes.count, 16);
    for_each(device_, threads, [=, totals = totals_.data()] __device__(Index first) {
      Totals own{};
      for (int node = int(first); node < nodes.count; node += threads) {
        const Cell cell = cells[node];
        for (int x = 0; x < nodes.dimensions && cell.count > 0; ++x) {
          nodes[node][x] = cell.mean(sums[Index(node) * nodes.dimensions + x]);
        }
        own.error += cell.error;
        own.splittable += cell.split_error() > 0;
      }
      atomicAdd(&totals->error, own.error);
      atomicAdd(&totals->splittable, own.splittable);
    });
    return totals_.download(1)[0];
  }

  void split(int count) override {
    const DevicePoints points = points_, nodes = nodes_;
    const Cell* cells = cells_.data();
    for_each(device_, nodes.count,
             [=, keys = sorter_.keys(), values = sorter_.values()] __device__(Index i) {
               keys[i] = ~cells[i].split_error();
               values[i] = int(i);
             });
    sorter_.sort(nodes.count, 64);
    for_each(device_, count, [=, order = sorter_.values()] __device__(Index i) {
      Cell::split(nodes[order[i]], nodes[nodes.count + int(i)],
                  points[gng::node_of(cells[order[i]].furthest)], gng::stride_of(nodes.dimensions));
    });
    nodes_.count += count;
  }

  gng::Points nodes() override {
    const int stride = gng::stride_of(nodes_.dimensions);
    gng::Points made{{nodes_.count, stride}, nodes_.dimensions};
    node_cells_.download({0, 0, stride, nodes_.count}, stride, made.values);
    return made;
  }

  std::vector<gng::Edge> edges() override {
    constexpr int bits = 24;
    tree_.find(nodes_, points_, 0, 1, points_.count, winners_.data());
    for_each(device_, points_.count,
             [keys = sorter_.keys(), winners = winners_.data()] __device__(Index i) {
               const int a = gng::node_of(winners[i].first), b = gng::node_of(winners[i].second);
               keys[i] = Key(min(a, b)) << bits | max(a, b);
             });
    sorter_.sort(points_.count, 2 * bits);

    Buffer<Key> distinct(device_, points_.count);
    Buffer<int> count(device_, 1);
    std::size_t bytes = 0;
    const auto select = [&](void* scratch) {
      check(cub::DeviceSelect::Unique(scratch, bytes, sorter_.keys(), distinct.data(), count.data(),
                                      points_.count, device_.stream()));
    };
    select(nullptr);
    const Buffer<char> scratch(device_, Index(bytes));
    select(scratch.data());
    const std::vector<Key> keys = distinct.download(count.download(1)[0]);
    std::vector<gng::Edge> found(keys.size());
    std::ranges::transform(keys, found.begin(), [](Key key) {
      return gng::Edge{int(key >> bits), int(key % (1 << bits))};
    });
    return found;
  }

 private:
  const Device& device_;
  Buffer<float> point_cells_, node_cells_;
  DevicePoints points_, nodes_;
  NodeTree tree_;
  Sorter sorter_;
  Buffer<gng::Winners> winners_;
  Buffer<Cell> cells_;
  Buffer<Key> sums_;
  Buffer<Totals> totals_;
};

std::unique_ptr<gng::BatchEngine> make_batch_engine(const Device& device, const gng::Points& points,
                                                    const gng::Points& nodes, int max_nodes) {
  return std::make_unique<CudaBatch>(device, points, nodes, max_nodes);
}

}  // namespace texelnet::cuda
