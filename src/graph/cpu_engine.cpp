#include "graph/cpu_engine.h"

#include <omp.h>

#include <climits>
#include <utility>

#include "core/flush_to_zero.h"
#include "core/processor.h"
#include "graph/cpu_pass.h"
#include "graph/cpu_stages.h"

namespace texelnet::graph {
namespace {

using cpu::PlaneRows;
using cpu::Stage;

/// Calls `visit(line, values)` for pieces of the lines of a plane, each with the address of its
/// first value in an image of the plane's region.
template <class T, class Visit>
void for_each_line(const PlaneRows& plane, ImageView<T> image, const Visit& visit) {
  // With many channels to a pixel, a piece of the image must stay in the cache for all of them.
  const Index piece = std::max<Index>(16'384 / image.channels, cpu::max_lanes);
#pragma omp parallel for collapse(2) if (plane.size() > 100'000)
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; x += piece) {
      const cpu::Lines row = plane.row(plane.region.y + y);
      for (Index c = 0; c < image.channels; ++c)
        visit(row.row(c).subspan(x, std::min(piece, image.width - x)), &image(c, x, y));
    }
  }
}

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(Graph graph) : graph_(std::move(graph)) {
    for (const Pass& pass : graph_.passes())
      scratch_size_ = std::max(scratch_size_, packed_.emplace_back(graph_, pass).scratch_size());
  }

  std::string method() const override { return "fused by rows"; }
  Limits limits() const override { return {.side = 1 << 20, .bytes = 1 << 30}; }

  void prepare(const Plan& plan) override {
    plan_ = plan;
    workers_.resize(cpu_threads());
    for (Worker& worker : workers_) worker.scratch.reserve(scratch_size_);
    stages_ = cpu::make_stages(graph_, plan_, cpu_threads());
    stored_ = plan_.given;
    for (const Stage& stage : stages_) stored_.push_back(stage.plane());
    allocate_planes();
  }

  void upload(int plane, ImageView<const float> values) override { fill(plane, values, 1); }
  void upload(int plane, ImageView<const std::uint8_t> values) override {
    fill(plane, values, 255);
  }

  void run() override {
    for (const Stage& stage : stages_) {
      const PlannedPass& last = *stage.passes.back();
      if (graph_.passes()[last.number].operation == Operation::reduce_mean) {
        cpu::reduce_mean(graph_.passes()[last.number], last, planes_);
        continue;
      }
#pragma omp parallel for schedule(dynamic) num_threads(workers_.size()) if (stage.parts.size() > 1)
      for (const Rect& part : stage.parts) run_part(stage, part, workers_[omp_get_thread_num()]);
    }
  }

  void download(ImageView<float> values) override { fetch(values, std::identity()); }
  void download(ImageView<std::uint8_t> values) override {
    fetch(values, [](float value) {  // NaN becomes 0.
      return std::uint8_t(std::min(255.0F, std::max(0.0F, 255 * value + 0.5F)));
    });
  }

 private:
  /// What a thread owns.
  struct Worker {
    cpu::Buffer scratch, rows;
  };

  template <class T>
  void fill(int plane, ImageView<const T> image, float unit) {
    for_each_line(planes_[plane], image, [=](std::span<float> line, const T* values) {
      for (Index i = 0; i < std::ssize(line); ++i) {
        const float value = values[i * image.x_stride];
        line[i] = std::is_integral_v<T> ? value / unit : value;
      }
    });
  }

  template <class T, class Convert>
  void fetch(ImageView<T> image, Convert convert) {
    for_each_line(planes_[plan_.output], image, [=](std::span<const float> line, T* values) {
      const Index stride = image.x_stride;
      for (Index i = 0; i < std::ssize(line); ++i) values[i * stride] = convert(line[i]);
    });
  }

  /// Each stored plane takes the first buffer whose plane no later stage reads. The plan's own
  /// buffers do not fit, since a pass runs as late as its stage.
  void allocate_planes() {
    std::vector<int> last_read(plan_.planes.size());  // by the stage that writes this plane
    for (const Stage& stage : stages_) {
      for (const PlannedPass* pass : stage.passes) {
        for (const PlannedInput& input : pass->reads) last_read[input.plane] = stage.plane();
      }
    }
    for (const int plane : plan_.given) last_read[plane] = INT_MAX;
    planes_.assign(plan_.planes.size(), {});
    std::vector<std::vector<int>> tenants;
    for (const int plane : stored_) {
      const Rect& region = plan_.planes[plane].region;
      planes_[plane] = {nullptr, graph_.channels(plane), region, region.height};
      auto free = std::ranges::find_if(
          tenants, [&](const std::vector<int>& all) { return last_read[all.back()] < plane; });
      if (free == tenants.end()) free = tenants.emplace(free);
      free->push_back(plane);
    }
    buffers_.resize(std::max(buffers_.size(), tenants.size()));
    for (std::size_t i = 0; i < tenants.size(); ++i) {
      for (const int plane : tenants[i]) buffers_[i].reserve(planes_[plane].size());
      for (const int plane : tenants[i]) planes_[plane].values = buffers_[i].data();
    }
  }

  /// What each pass of a stage must compute for one part of its last plane.
  std::vector<Rect> regions_of(const Stage& stage, const Rect& part) const {
    if (stage.passes.size() == 1) return {part};
    std::vector<int> known = stored_;
    std::erase(known, stage.plane());
    const PlannedPlane& input = plan_.planes[0];
    const Plan plan = make_plan(graph_, input.width, input.height, {stage.plane(), part, known});
    std::vector<Rect> regions;
    regions.reserve(stage.passes.size());
    for (const PlannedPass* pass : stage.passes)
      regions.push_back(plan.planes[pass->number + 1].region);
    return regions;
  }

  void run_part(const Stage& stage, const Rect& part, Worker& worker) const {
    const FlushToZero fast_subnormals;
    const std::vector<Rect> regions = regions_of(stage, part);
    const cpu::RowOrder order = cpu::order_rows(stage, regions, packed_);

    std::vector<PlaneRows> planes = planes_;
    const auto fused = std::span(stage.passes).first(regions.size() - 1);
    Index size = 0;
    for (std::size_t i = 0; i < fused.size(); ++i) {
      const int plane = fused[i]->number + 1;
      planes[plane] = {nullptr, graph_.channels(plane), regions[i], order.slots[i]};
      size += planes[plane].size();
    }
    float* next = worker.rows.reserve(size);
    for (const PlannedPass* pass : fused) {
      PlaneRows& plane = planes[pass->number + 1];
      plane.values = std::exchange(next, next + plane.size());
    }

    std::vector<cpu::PassRunner> runners;
    runners.reserve(regions.size());
    for (const PlannedPass* pass : stage.passes) {
      runners.emplace_back(packed_[pass->number], *pass, regions[runners.size()], planes,
                           worker.scratch.data());
    }
    for (const cpu::RowTask& task : order.tasks) runners[task.pass].run(task.y);
  }

  Graph graph_;
  std::vector<cpu::PackedPass> packed_;
  Index scratch_size_ = 0;
  Plan plan_;
  std::vector<Stage> stages_;
  std::vector<int> stored_;  ///< the planes that are given, or that end a stage
  std::vector<PlaneRows> planes_;
  std::vector<cpu::Buffer> buffers_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(Graph graph) {
  return std::make_unique<CpuEngine>(std::move(graph));
}

}  // namespace texelnet::graph
