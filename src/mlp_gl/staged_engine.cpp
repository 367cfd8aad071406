#include "mlp_gl/staged_engine.h"

#include <fmt/core.h>

#include "embedded/shaders.h"
#include "mlp/plane_layout.h"
#include "mlp_gl/page_textures.h"
#include "mlp_gl/quad_pass.h"

namespace texelnet::mlp_gl {
namespace {

constexpr int line = 1024;  ///< items in a row of the target, or of the dispatch
constexpr int most_items = line * 16384;

/// Runs the `item` of a shader in shaders/staged, as fragments or as compute invocations.
class ItemPass {
 public:
  ItemPass(Method method, std::string_view item) {
    const std::string head = fmt::format("const int LINE = {};\n{}{}{}", line, shaders::grey_glsl,
                                         shaders::planes_glsl, item);
    if (method == Method::compute) {
      compute_ = gl::Program({head, shaders::items_comp});
    } else {
      fragment_ = QuadPass({head, shaders::items_frag});
      no_target_ = gl::Framebuffer::without_targets({line, most_items / line});
    }
  }

  const gl::Program& program() const { return fragment_ ? *fragment_ : compute_; }

  void run(int items) const {
    program().set("items", items);
    if (fragment_) {
      fragment_->draw(no_target_, {line, divide_up(items, line)});
    } else {
      compute_.dispatch({line / 256, divide_up(items, line)});
    }
  }

 private:
  std::optional<QuadPass> fragment_;
  gl::Framebuffer no_target_;
  gl::Program compute_;
};

void wait_for_buffers() {
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
}

struct LoadedStage {
  std::vector<mlp::Tap> taps;
  int outputs;
  std::unique_ptr<BufferEngine> engine;
  gl::Buffer placed;
};

class StagedPage final : public mlp::PageEngine {
 public:
  StagedPage(const mlp::ImageModel& model, Method method, const LoadNetwork& load,
             const gl::Limits& limits)
      : preprocessing_(model.preprocessing()),
        max_side_(std::min(
            {limits.texture_size, Index{4096},
             mlp::PlaneLayout::max_side(preprocessing_, limits.buffer_bytes / 4 * 15 / 16)})),
        ranges_(method, shaders::ranges_glsl),
        fill_(method, shaders::fill_glsl),
        gather_(method, shaders::gather_glsl),
        scatter_(method, shaders::scatter_glsl) {
    std::vector<mlp::Stage> all = preprocessing_.stages;
    all.push_back({model.taps(), model.network()});
    for (const auto& [taps, network] : all) {
      std::unique_ptr<BufferEngine> engine = load(network);
      stages_.push_back({taps, int(network.outputs()), std::move(engine)});
    }
    counts_.reserve(256 * sizeof(GLuint));
    scatter_.program().set("threshold", model.threshold());
  }

  std::string method() const override { return "planes, then " + stages_.back().engine->method(); }
  Index max_side() const override { return max_side_; }

  void upload(GreyView tile) override {
    textures_.upload(tile);
    layout_ = mlp::PlaneLayout(preprocessing_, tile.columns(), tile.rows());
    arena_.reserve(4 * layout_.floats());
    tasks_.write(std::as_bytes(std::span(layout_.tasks())));
    for (LoadedStage& stage : stages_) {
      const std::vector<mlp::PlacedTap> placed = layout_.place(stage.taps);
      stage.placed.write(std::as_bytes(std::span(placed)));
    }
  }

  void run(bool keep_probability) override {
    textures_.prepare_results(keep_probability);
    glBindImageTexture(0, textures_.mask().id(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R8);
    glBindImageTexture(1, textures_.probability().id(), 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
    scatter_.program().set("keep_probability", keep_probability);
    arena_.bind(4);
    if (!shared_contrast()) count_ranges();
    for (const mlp::PlaneLayout::Wave& wave : layout_.waves()) {
      fill(wave);
      for (const int stage : wave.stages) run_stage(stages_[stage], layout_.outputs(stage));
    }
    run_stage(stages_.back(), {-1, textures_.size().x, textures_.size().y});
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
  }

  void download(const Rect& part, const mlp::PageOutputs& outputs) override {
    textures_.download(part, outputs);
    if (outputs.pictures.empty()) return;
    const mlp::Cells& cells = layout_.cells(preprocessing_.pictures);
    Matrix<float> plane(cells.height, cells.width);
    arena_.read(plane, cells.first);
    copy(plane.view().block(cells.under(part)), outputs.pictures);
  }

  void publish(Target& target) override { textures_.publish(target); }

 private:
  void count_ranges() const {
    counts_.clear();
    counts_.bind(6);
    ranges_.program().sample("page", 0, textures_.page().id());
    const glm::ivec2 blocks = divide_up(textures_.size(), mlp::contrast_block);
    ranges_.run(blocks.x * blocks.y);
    wait_for_buffers();
  }

  void fill(const mlp::PlaneLayout::Wave& wave) const {
    tasks_.bind(5);
    counts_.bind(6);
    fill_.program()
        .sample("page", 0, textures_.page().id())
        .set("contrast", shared_contrast().value_or(-1));
    for (int task = wave.first_task; task < wave.first_task + wave.tasks; ++task) {
      fill_.program().set("number", task);
      fill_.run(layout_.tasks()[task].cells.count());
    }
    wait_for_buffers();
  }

  void run_stage(const LoadedStage& stage, const mlp::Cells& cells) const {
    const int taps = int(stage.taps.size());
    const int chunk =
        int(std::min<Index>(stage.engine->max_rows(), most_items / std::max(taps, stage.outputs)));
    gather_.program().set("tap_count", taps).set("width", cells.width).set("level", cells.level);
    scatter_.program()
        .set("outputs", stage.outputs)
        .set("width", cells.width)
        .set("cell_count", cells.count())
        .set("first_plane", cells.first);
    stage.placed.bind(5);
    for (int first = 0; first < cells.count(); first += chunk) {
      const int rows = std::min(chunk, cells.count() - first);
      stage.engine->prepare(rows).bind(6);
      gather_.program().set("first_cell", first);
      gather_.run(rows * taps);
      wait_for_buffers();
      stage.engine->run();
      wait_for_buffers();
      stage.engine->results().bind(6);
      scatter_.program().set("first_cell", first);
      scatter_.run(rows * stage.outputs);
      wait_for_buffers();
    }
  }

  mlp::Preprocessing preprocessing_;
  Index max_side_;
  ItemPass ranges_, fill_, gather_, scatter_;
  std::vector<LoadedStage> stages_;  ///< and then the last network
  PageTextures textures_;
  mlp::PlaneLayout layout_;
  gl::Buffer arena_, tasks_, counts_;
};

}  // namespace

std::unique_ptr<mlp::PageEngine> make_staged_engine(const mlp::ImageModel& model, Method method,
                                                    const LoadNetwork& load,
                                                    const gl::Limits& limits) {
  return std::make_unique<StagedPage>(model, method, load, limits);
}

}  // namespace texelnet::mlp_gl
