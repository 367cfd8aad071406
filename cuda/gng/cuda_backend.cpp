#include "cuda/gng/cuda_backend.h"

#include <bit>

#include "cuda/gng/batch_engine.h"
#include "cuda/gng/node_tree.h"
#include "cuda/gng/stream_job.h"
#include "gng/drawn.h"
#include "gng/slots.h"

namespace texelnet::cuda {
namespace {

constexpr int first_width = 24;

/// One graph on the device. Its arrays lie end to end, so that one copy moves them all.
class ResidentGraph {
 public:
  ResidentGraph(const Device& device, gng::Slots slots, gng::Counts* counts)
      : host_(std::move(slots)),
        view_(host_.view()),
        arrays_(device),
        places_(device, Index{32} * TreeMemory::leaves_for(host_.capacity())),
        place_of_(device, host_.capacity()),
        boxes_(device, Index{2} * TreeMemory::boxes_for(TreeMemory::leaves_for(host_.capacity()))),
        keys_(device, std::bit_ceil(unsigned(host_.capacity()))) {
    std::vector<std::byte> bytes;
    for_each_array([&](auto& array, auto*& /*pointer*/, Index offset) {
      const std::span own = std::as_bytes(std::span(array));
      bytes.resize(offset);
      bytes.insert(bytes.end(), own.begin(), own.end());
    });
    arrays_.upload(bytes);
    size_ = std::ssize(bytes);
    for_each_array([&]<class T>(std::vector<T>& /*array*/, T*& pointer, Index offset) {
      pointer = reinterpret_cast<T*>(arrays_.data() + offset);
    });
    view_.counts = counts;
    check(
        cudaMemcpyAsync(counts, &host_.counts, sizeof *counts, cudaMemcpyDefault, device.stream()));
  }

  const gng::SlotView& view() const { return view_; }
  TreeMemory tree() const {
    return {places_.data(), place_of_.data(), boxes_.data(), keys_.data()};
  }
  gng::Counts& counts() { return host_.counts; }

  gng::Graph download() {
    const std::vector<std::byte> bytes = arrays_.download(size_);
    for_each_array([&](auto& array, auto*& /*pointer*/, Index offset) {
      std::memcpy(array.data(), &bytes[offset], std::span(array).size_bytes());
    });
    return host_.graph();
  }

 private:
  template <class Visit>
  void for_each_array(Visit visit) {
    Index offset = 0;
    const auto one = [&](auto& array, auto*& pointer) {
      visit(array, pointer, offset);
      offset += round_up(Index(std::span(array).size_bytes()), 16);
    };
    one(host_.cells, view_.cells);
    one(host_.errors, view_.errors);
    one(host_.utilities, view_.utilities);
    one(host_.wins, view_.wins);
    one(host_.degrees, view_.degrees);
    one(host_.links, view_.links);
  }

  gng::Slots host_;
  gng::SlotView view_;
  Buffer<std::byte> arrays_;
  Index size_ = 0;
  Buffer<float4> places_;
  Buffer<int> place_of_;
  Buffer<float4> boxes_;
  Buffer<gng::Key> keys_;
};

/// One launch serves all streams, with a block for each.
class CudaGas final : public gng::Gas {
 public:
  CudaGas(const Device& device, const gng::Rule& rule, gng::Search search, Index streams)
      : device_(device),
        rule_(rule),
        windows_(search == gng::Search::indexed && prepare_windows(device)),
        counts_(device, streams),
        jobs_(device),
        views_(device),
        drawn_(device) {
    counts_.clear();
    for (Index i = 0; i < streams; ++i) streams_.push_back({nullptr, Buffer<float>(device)});
  }

  void load(Index stream, const gng::Graph& graph) override { load(stream, graph, first_width); }

  void show(Index stream, const gng::Points& points) override {
    Stream& own = streams_[stream];
    if (points.values.size() > own.room)
      own.points.reserve(own.room = points.values.size() * 3 / 2);
    own.points.upload(points.values);
    own.point_count = points.count();
  }

  void step(std::span<const Index> signals) override {
    for (Index i = 0; i < std::ssize(signals); ++i) streams_[i].end += signals[i];
    while (run(true) + run(false) > 0) {
      device_.sleep_until_idle();
      const std::vector<gng::Counts> counts = counts_.download(std::ssize(streams_));
      for (Index i = 0; i < std::ssize(streams_); ++i) {
        if (!streams_[i].graph) continue;
        ResidentGraph& graph = *streams_[i].graph;
        graph.counts() = counts[i];
        if (const Index end = streams_[i].end; counts[i].signals < end) {
          load(i, graph.download(), 2 * graph.view().width);
          streams_[i].end = end;
        }
      }
    }
  }

  gng::Graph graph(Index stream) override { return streams_[stream].graph->download(); }

  int count_nodes(Index stream) override { return streams_[stream].graph->counts().live; }

  void publish(Target& target) override {
    constexpr int columns = gng::drawn::columns;
    const Index rows = std::ssize(streams_) * rule_.max_nodes;
    std::vector<gng::SlotView> views(streams_.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (streams_[i].graph) views[i] = streams_[i].graph->view();
    }
    views_.upload(views);
    drawn_.reserve(rows * columns);
    drawn_.clear();
    write_drawn_rows(device_, views_.data(), int(views.size()), rule_.max_nodes, drawn_.data());
    target.from_device({drawn_.data(), rows, columns, columns}, device_.stream());
  }

 private:
  struct Stream {
    std::unique_ptr<ResidentGraph> graph;
    Buffer<float> points;
    Index room = 0, end = 0;
    int point_count = 0;
  };

  void load(Index stream, const gng::Graph& graph, int width) {
    streams_[stream].graph = std::make_unique<ResidentGraph>(
        device_, gng::Slots(graph, rule_.max_nodes, width), counts_.data() + stream);
    streams_[stream].end = graph.signals;
  }

  /// Starts the unfinished streams that one of the two kernels serves, and returns their number.
  int run(bool by_windows) {
    std::vector<StreamJob> jobs;
    for (const Stream& stream : streams_) {
      if (!stream.graph || stream.graph->counts().signals == stream.end) continue;
      if (by_windows != (windows_ && stream.graph->view().dimensions <= 3)) continue;
      jobs.push_back({stream.graph->view(), stream.graph->tree(), stream.points.data(),
                      stream.point_count, stream.end});
    }
    if (jobs.empty()) return 0;
    jobs_.upload(jobs);
    (by_windows ? learn_by_windows : learn_by_paper)(device_, rule_, jobs_.data(),
                                                     int(jobs.size()));
    return int(jobs.size());
  }

  const Device& device_;
  gng::Rule rule_;
  bool windows_;
  std::vector<Stream> streams_;
  Buffer<gng::Counts> counts_;
  Buffer<StreamJob> jobs_;
  Buffer<gng::SlotView> views_;
  Buffer<float> drawn_;
};

class CudaBackend final : public OnCuda<gng::Backend> {
 public:
  using OnCuda::OnCuda;

  bool has_index() const override { return prepare_windows(gpu()); }

  std::unique_ptr<gng::Gas> make_gas(const gng::Rule& rule, gng::Search search,
                                     Index streams) override {
    return std::make_unique<CudaGas>(gpu(), rule, search, streams);
  }

  std::unique_ptr<gng::BatchEngine> make_batch(const gng::Points& points, const gng::Points& nodes,
                                               int max_nodes) override {
    return make_batch_engine(gpu(), points, nodes, max_nodes);
  }

  std::vector<gng::Key> nearest(const gng::Points& points, const gng::Points& nodes) override {
    Buffer<float> point_cells(gpu());
    Buffer<float> node_cells(gpu());
    point_cells.upload(points.values);
    node_cells.upload(nodes.values);
    const Buffer<gng::Winners> winners(gpu(), points.count());
    NodeTree tree(gpu(), nodes.count());
    tree.find({node_cells.data(), nodes.count(), nodes.dimensions},
              {point_cells.data(), points.count(), points.dimensions}, 0, 1, points.count(),
              winners.data());
    std::vector<gng::Key> keys(points.count());
    std::ranges::transform(winners.download(points.count()), keys.begin(), &gng::Winners::first);
    return keys;
  }
};

}  // namespace

std::unique_ptr<gng::Backend> make_gng_backend(int gpu) {
  return std::make_unique<CudaBackend>(gpu);
}

int count_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

}  // namespace texelnet::cuda
