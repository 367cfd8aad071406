#include "mlp_gl/graph_fragments.h"

#include <fmt/core.h>

#include <list>

#include "core/error.h"
#include "embedded/graph_shaders.h"
#include "gl/context.h"
#include "mlp_gl/graph_glsl.h"
#include "mlp_gl/quad_pass.h"

namespace texelnet::mlp_gl {
namespace {

class FragmentGraph final : public GraphEngine {
 public:
  FragmentGraph(const graph::Graph& graph, bool chains, const gl::Limits& limits)
      : GraphEngine({graph, chains ? most_targets : 0},
                    fmt::format("const int LAYERS = {};\n{}", most_layers,
                                graph_shaders::layers_transfer_glsl)),
        limits_(limits) {
    const std::vector<float>& weights = kernels().weights();
    const Index columns = Index{4} * KernelGraph::texels_per_row;
    const Index rows = std::ssize(weights) / columns;
    if (rows > gl::integer(GL_MAX_TEXTURE_SIZE))
      throw Error("the network's weights do not fit in one texture");
    weights_ = gl::Texture(GL_RGBA32F, {KernelGraph::texels_per_row, rows});
    weights_.write(MatrixView<const float>(weights.data(), rows, columns, columns));
    const Index most_reads = gl::integer(GL_MAX_TEXTURE_IMAGE_UNITS) - 1;
    for (const Kernel& kernel : kernels().kernels()) {
      if (std::ssize(kernel.reads) <= most_reads) continue;
      throw Error(fmt::format("pass {} reads more than {} planes; gl-compute runs it",
                              kernel.first_pass + 1, most_reads));
    }
  }

  std::string method() const override {
    return fmt::format("{} fragment shaders", kernels().kernels().size());
  }

  graph::Limits limits() const override {
    int sheets = 1;
    for (int plane = 0; plane <= graph().output(); ++plane)
      sheets = std::max(sheets, kernels().sheets(plane));
    // Only planes of one shape share a texture, so they take more than the plan says.
    return {limits_.texture_size / divide_up(sheets, most_layers), limits_.plane_bytes / 2};
  }

  void bind_plane(const gl::Program& transfer, int plane) const override {
    glBindImageTexture(0, planes_.at(plane).texture->id(), 0, GL_TRUE, 0, GL_READ_WRITE,
                       GL_RGBA32F);
    transfer.set("size", planes_.at(plane).size);
  }

  void run() override {
    for (const Draws& draws : draws_) {
      const QuadPass& program = *draws.program;
      program.set("numbers", draws.numbers).sample("weights", 0, weights_.id());
      for (int k = 0; const int plane : draws.kernel->reads) {
        program.sample(fmt::format("plane{}", k).c_str(), k + 1, planes_.at(plane).texture->id());
        ++k;
      }
      const glm::ivec2 size = planes_.at(draws.kernel->plane).size;
      for (const auto& [sheet, target] : draws.targets) {
        program.set("draw_sheet", sheet);
        for (int y = 0; y < size.y; y += draws.most.y) {
          for (int x = 0; x < size.x; x += draws.most.x) {
            program.draw(target,
                         {std::min(draws.most.x, size.x - x), std::min(draws.most.y, size.y - y)},
                         {x, y + sheet / most_layers * size.y});
          }
        }
      }
    }
  }

 private:
  struct Storage {
    glm::ivec3 shape;
    gl::Texture texture;
    bool is_busy = false;
  };

  struct Plane {
    glm::ivec2 size;
    const gl::Texture* texture;
  };

  struct Draws {
    const Kernel* kernel;
    const QuadPass* program;
    std::vector<glm::ivec2> numbers;
    std::vector<std::pair<int, gl::Framebuffer>> targets;  ///< each with its first sheet
    glm::ivec2 most;                                       ///< cells in one draw
  };

  void allocate(const graph::Plan& plan) {
    std::list<Storage> spare = std::exchange(textures_, {});
    std::map<int, Storage*> holders;
    const auto take = [&](int plane) {
      const Rect region = kernels().region(plan, plane);
      const int sheets = kernels().sheets(plane);
      const glm::ivec3 shape(region.width, region.height * divide_up(sheets, most_layers),
                             std::min(sheets, most_layers));
      const auto suits = [&](const Storage& each) { return each.shape == shape && !each.is_busy; };
      auto found = std::ranges::find_if(textures_, suits);
      if (found == textures_.end()) found = textures_.insert(found, {shape});
      found->is_busy = true;
      holders[plane] = &*found;
      planes_[plane] = {{region.width, region.height}, &found->texture};
    };
    follow_lifetimes(kernels(), plan, take, [&](int plane) { holders[plane]->is_busy = false; });

    // The last plan's textures are kept where they fit, and the rest go before new ones come.
    for (Storage& storage : textures_) {
      const auto kept = std::ranges::find(spare, storage.shape, &Storage::shape);
      if (kept == spare.end()) continue;
      storage.texture = std::move(kept->texture);
      spare.erase(kept);
    }
    spare.clear();
    for (Storage& storage : textures_) {
      if (storage.texture.id() == 0)
        storage.texture = gl::Texture(GL_RGBA32F, glm::ivec2(storage.shape), storage.shape.z);
    }
  }

  void place(const graph::Plan& plan) override {
    draws_.clear();
    allocate(plan);
    const Placement placement{plan};
    for (const Kernel* kernel : kernels().kernels(plan)) {
      const Block block = fragment_block(kernels(), *kernel, most_targets);
      KernelShader shader = write_kernel(kernels(), *kernel, Host::fragment, block, &placement);
      const QuadPass& program =
          programs_.try_emplace(shader.source, gl::Sources{shader.source}).first->second;
      Draws draws{kernel, &program, std::move(shader.numbers)};
      const Plane& written = planes_.at(kernel->plane);
      const int sheets = kernels().sheets(kernel->plane);
      const int step = kernel->is_chain() ? sheets : block.sheets;
      for (int sheet = 0; sheet < sheets; sheet += step) {
        draws.targets.emplace_back(
            sheet, gl::Framebuffer::of_layers(*written.texture, std::min(step, sheets - sheet),
                                              sheet % most_layers));
      }
      const Index work =
          divide_up(kernels().work_per_cell(plan, *kernel), std::ssize(draws.targets));
      const Index cells = std::clamp<Index>(limits_.work_per_draw / work, 1, INT32_MAX / 2);
      draws.most = {std::min<Index>(cells, written.size.x),
                    std::max<Index>(cells / written.size.x, 1)};
      draws_.push_back(std::move(draws));
    }
  }

  gl::Limits limits_;
  gl::Texture weights_;
  std::list<Storage> textures_;
  std::map<int, Plane> planes_;
  std::map<std::string, QuadPass> programs_;  ///< by their source
  std::vector<Draws> draws_;
};

}  // namespace

std::unique_ptr<GraphEngine> make_fragment_graph(const graph::Graph& graph, bool chains,
                                                 const gl::Limits& limits) {
  return std::make_unique<FragmentGraph>(graph, chains, limits);
}

}  // namespace texelnet::mlp_gl
