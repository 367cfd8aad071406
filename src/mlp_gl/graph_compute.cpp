#include "mlp_gl/graph_compute.h"

#include <fmt/core.h>

#include "core/error.h"
#include "embedded/graph_shaders.h"
#include "gl/context.h"
#include "mlp_gl/graph_glsl.h"

namespace texelnet::mlp_gl {
namespace {

constexpr int group_threads = 128;

/// The sums of one invocation, in texels. With more, too few warps fit a multiprocessor.
constexpr int most_sums = 16;

/// The 32 KiB of shared memory that OpenGL promises.
constexpr int shared_texels = 2048;

/// Of a tiled convolution's unrolled loop, in texels. It bounds the time to compile.
constexpr int most_unrolled = 320;

/// A compute shader does this many times as many multiply-adds a second as a fragment pass.
constexpr Index compute_efficiency = 4;

/// Work groups for the sheets, and for the cells.
glm::ivec2 count_groups(const Block& block, int sheets, const Rect& region) {
  const glm::ivec2 tile = block.tile();
  return {divide_up(sheets, block.sheets * block.threads.z),
          block.tiled ? divide_up(region.width, tile.x) * divide_up(region.height, tile.y)
                      : divide_up(region.width * region.height, tile.x * tile.y)};
}

/// The largest block that fits, and that still leaves the device enough invocations.
Block choose_block(const KernelGraph& graph, const Kernel& kernel, const Rect& region,
                   const gl::Limits& limits) {
  const graph::Pass& head = graph.pass(kernel.first_pass);
  if (head.operation != graph::Operation::convolution) return {};
  const int sheets = divide_up(head.channels, 4);
  int live_sheets = 0;
  for (int number = kernel.first_pass; number <= kernel.last_pass; ++number)
    live_sheets = std::max(live_sheets, graph.sheets(number + 1));
  const auto settle = [&](Block block) {
    block.cells = std::min(8, most_sums / (kernel.is_chain() ? live_sheets : block.sheets));
    const auto is_too_large = [&] {
      const glm::ivec2 groups = count_groups(block, sheets, region);
      return Index{groups.x} * groups.y * group_threads < limits.busy_threads ||
             (block.tiled &&
              (block.window_texels(head) + block.filter_texels(head) > shared_texels ||
               4 * block.cells * block.sheets * head.y.taps > most_unrolled));
    };
    while (block.cells > 1 && is_too_large()) block.cells /= 2;
    return block;
  };
  if (head.x.taps * head.y.taps > 1 && head.y.taps <= 16) {
    const int own = kernel.is_chain() ? sheets : std::min(sheets, 2);
    const int blocks = divide_up(sheets, own);
    const int deep = blocks % 4 == 0 ? 4 : blocks % 2 == 0 ? 2 : 1;
    const Block tiled = settle({.sheets = own, .threads = {16, 8 / deep, deep}, .tiled = true});
    if (tiled.window_texels(head) + tiled.filter_texels(head) <= shared_texels) return tiled;
  }
  return settle({.sheets = kernel.is_chain() ? sheets : divide_up(sheets, divide_up(sheets, 4))});
}

class ComputeGraph final : public GraphEngine {
 public:
  ComputeGraph(const graph::Graph& graph, const gl::Limits& limits)
      : GraphEngine({graph, most_sums}, fmt::format("{}{}", graph_shaders::buffer_planes_glsl,
                                                    graph_shaders::buffer_transfer_glsl)),
        limits_(limits) {
    const auto bytes = std::as_bytes(std::span(kernels().weights()));
    if (std::ssize(bytes) > gl::integer(GL_MAX_SHADER_STORAGE_BLOCK_SIZE))
      throw Error("the network's weights do not fit in one buffer");
    weights_.write(bytes);
  }

  std::string method() const override {
    return fmt::format("{} compute shaders", kernels().kernels().size());
  }

  /// A mean goes along a side in one loop, and half of the buffer is left for gaps between planes.
  graph::Limits limits() const override { return {32768, limits_.plane_bytes / 2}; }

  void bind_plane(const gl::Program& transfer, int plane) const override {
    bind_buffers();
    transfer.set("size", planes_.at(plane).size).set("offset", planes_.at(plane).offset);
  }

  void run() override {
    bind_buffers();
    for (const Dispatches& each : dispatches_) {
      each.program->set("numbers", each.numbers);
      for (int first = 0; first < each.groups.y; first += each.most) {
        each.program->set("first_group", first)
            .dispatch({each.groups.x, std::min(each.most, each.groups.y - first)});
      }
      glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
  }

 private:
  struct Plane {
    glm::ivec2 size;
    int offset;
  };

  struct Dispatches {
    const gl::Program* program;
    std::vector<glm::ivec2> numbers;
    glm::ivec2 groups;
    int most;  ///< groups of cells in one dispatch
  };

  void bind_buffers() const {
    buffer_.bind(0);
    buffer_.bind(1);
    weights_.bind(2);
  }

  /// Each plane takes the first gap that holds it.
  Placement allocate(const graph::Plan& plan) {
    Placement placement{plan};
    std::map<Index, Index> taken;  // from its start to its end
    Index texels = 0;
    const auto take = [&](int plane) {
      const Rect region = kernels().region(plan, plane);
      const Index size = round_up(region.width * region.height * kernels().sheets(plane), 8);
      Index start = 0;
      for (auto next = taken.begin(); next != taken.end() && next->first < start + size; ++next)
        start = next->second;
      texels = std::max(texels, taken[start] = start + size);
      if (16 * texels > limits_.plane_bytes)
        throw Error("the network needs more of the device's memory than one buffer holds");
      placement.offsets[plane] = int(start);
      planes_[plane] = {{region.width, region.height}, int(start)};
    };
    follow_lifetimes(kernels(), plan, take, [&](int plane) { taken.erase(planes_[plane].offset); });
    buffer_.reserve(16 * texels);
    return placement;
  }

  void place(const graph::Plan& plan) override {
    dispatches_.clear();
    const Placement placement = allocate(plan);
    for (const Kernel* kernel : kernels().kernels(plan)) {
      const Rect region = kernels().region(plan, kernel->plane);
      const Block block = choose_block(kernels(), *kernel, region, limits_);
      KernelShader shader = write_kernel(kernels(), *kernel, Host::compute, block, &placement);
      gl::Program& program = programs_[shader.source];
      if (program.id() == 0) program = gl::Program::start({shader.source});
      const int sheets = kernel->is_chain() ? block.sheets : kernels().sheets(kernel->plane);
      const Index work = kernels().work_per_cell(plan, *kernel) * block.tile().x * block.tile().y;
      dispatches_.push_back(
          {&program, std::move(shader.numbers), count_groups(block, sheets, region),
           int(std::clamp<Index>(compute_efficiency * limits_.work_per_draw / work, 1, 65535))});
    }
    for (const Dispatches& each : dispatches_) each.program->wait();
  }

  gl::Limits limits_;
  gl::Buffer weights_, buffer_;
  std::map<int, Plane> planes_;
  std::map<std::string, gl::Program> programs_;  ///< by their source
  std::vector<Dispatches> dispatches_;
};

}  // namespace

std::unique_ptr<GraphEngine> make_compute_graph(const graph::Graph& graph,
                                                const gl::Limits& limits) {
  return std::make_unique<ComputeGraph>(graph, limits);
}

}  // namespace texelnet::mlp_gl
