#include "mlp_gl/graph_compute.h"

#include <fmt/core.h>

#include <climits>
#include <numeric>

#include "core/error.h"
#include "embedded/graph_shaders.h"
#include "gl/context.h"
#include "mlp_gl/graph_glsl.h"

namespace texelnet::mlp_gl {
namespace {

/// The 32 KiB of shared memory that OpenGL promises.
constexpr int shared_texels = 2048;

/// A compute shader does this many times as many multiply-adds a second as a fragment pass.
constexpr Index compute_efficiency = 4;

/// Work groups for the sheets, and for the cells.
glm::ivec2 count_groups(const Block& block, int sheets, const Rect& region) {
  const glm::ivec2 tile = block.tile();
  return {divide_up(sheets, block.sheets * block.threads.z),
          block.is_tiled() ? divide_up(region.width, tile.x) * divide_up(region.height, tile.y)
                           : divide_up(region.width * region.height, tile.x * tile.y)};
}

/// Blocks are small: on an H200, those of 32 and 64 sums were no faster than those of 16, and they
/// take several times as long to compile. Sizes hardly matter, so few programs serve all passes.
Block choose_block(const KernelGraph& graph, const Kernel& kernel, const Rect& region) {
  const graph::Pass& head = graph.pass(kernel.first_pass);
  if (head.operation != graph::Operation::convolution) return {};
  const int sheets = divide_up(head.channels, 4);
  const Block direct{.cells = 2, .sheets = kernel.is_chain() ? sheets : std::min(sheets, 4)};

  const bool is_pointwise = head.x.taps * head.y.taps == 1;
  const bool is_thin = region.height < 4 && region.width > 1024;
  if (head.y.taps > 16 || (is_pointwise && (is_thin || graph.input_sheets(head) <= 2)))
    return direct;
  const int own = kernel.is_chain() ? sheets : std::min(sheets, 2);
  const int deep = std::gcd(divide_up(sheets, own), 4);
  const Block tiled{2, own, {16, 8 / deep, deep}, is_pointwise ? 4 : 1};
  return tiled.window_texels(head) + tiled.filter_texels(head) <= shared_texels ? tiled : direct;
}

class ComputeGraph final : public GraphEngine {
 public:
  ComputeGraph(const graph::Graph& graph, const gl::Limits& limits)
      : GraphEngine({graph, INT_MAX}, fmt::format("{}{}", graph_shaders::buffer_planes_glsl,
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
    std::map<Index, Index> taken{{0, 8}};  // Starts and ends. Stray results go to texel 0.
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
      const Block block = choose_block(kernels(), *kernel, region);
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
