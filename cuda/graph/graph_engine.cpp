#include "cuda/graph/graph_engine.h"

#include <utility>

#include "cuda/graph/images.h"
#include "cuda/graph/schedule.h"

namespace texelnet::cuda {
namespace {

using graph::ImageView;

class GraphEngine final : public graph::Engine {
 public:
  GraphEngine(const Device& device, graph::Graph graph, bool in_half)
      : device_(device),
        graph_(std::move(graph)),
        wants_half_(in_half),
        max_bytes_(std::min(device.free_bytes() / 4, Index{1} << 32)),
        schedule_(device, passes::Capacity::of(device)),
        transfer_(device) {
    load_weights(in_half && passes::fits_half(graph_));
  }

  std::string method() const override {
    if (weights_->in_half()) return "fused tiles, tensor cores";
    return wants_half_ ? "fused tiles, in fp32 because values left the range of fp16"
                       : "fused tiles";
  }

  graph::Limits limits() const override { return {Index{1} << 24, max_bytes_}; }

  void prepare(const graph::Plan& plan) override {
    if (is_prepared(plan)) return;
    plan_.reset();
    schedule_.prepare(graph_, *weights_, plan);
    plan_ = plan;
  }

  void upload(int plane, ImageView<const float> values) override {
    transfer_.upload(values, schedule_.plane(plane));
  }
  void upload(int plane, ImageView<const std::uint8_t> values) override {
    transfer_.upload(values, schedule_.plane(plane));
  }

  void run() override { schedule_.run(); }

  void download(ImageView<float> values) override { transfer_.download(settled_output(), values); }
  void download(ImageView<std::uint8_t> values) override {
    transfer_.download(settled_output(), values);
  }

 private:
  void load_weights(bool in_half) {
    passes::allow_large_tiles(device_, in_half);
    weights_ = passes::Weights(device_, graph_, in_half, device_.max_shared_bytes());
  }

  /// The sizes and regions of its planes, and the cells of a last mean, decide all else in a plan.
  bool is_prepared(const graph::Plan& plan) const {
    const auto same_rect = [](const Rect& a, const Rect& b) {
      return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
    };
    const auto same_plane = [&](const graph::PlannedPlane& a, const graph::PlannedPlane& b) {
      return a.width == b.width && a.height == b.height && same_rect(a.region, b.region);
    };
    return plan_ && plan_->given == plan.given &&
           std::ranges::equal(plan_->planes, plan.planes, same_plane) &&
           std::ranges::equal(plan_->passes, plan.passes, same_rect, &graph::PlannedPass::reduced,
                              &graph::PlannedPass::reduced);
  }

  const passes::StoredPlane& settled_output() {
    if (cpu_threads() == 1) device_.sleep_until_idle();  // Other threads need the cores.
    if (weights_->in_half() && schedule_.overflowed()) {
      const graph::Plan plan = *std::exchange(plan_, std::nullopt);
      load_weights(false);
      prepare(plan);
      run();
    }
    return schedule_.plane(plan_->output);
  }

  const Device& device_;
  graph::Graph graph_;
  bool wants_half_;
  Index max_bytes_;
  std::optional<passes::Weights> weights_;
  std::optional<graph::Plan> plan_;
  passes::Schedule schedule_;
  passes::ImageTransfer transfer_;
};

}  // namespace

std::unique_ptr<graph::Engine> make_graph_engine(const Device& device, const graph::Graph& graph,
                                                 bool in_half) {
  return std::make_unique<GraphEngine>(device, graph, in_half);
}

}  // namespace texelnet::cuda
