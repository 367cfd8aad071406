#include "mlp_gl/passes_engines.h"

#include <cstring>

#include "embedded/shaders.h"
#include "mlp_gl/layer_passes.h"
#include "mlp_gl/page_textures.h"

namespace texelnet::mlp_gl {
namespace {

/// The paper's "texture creation": input vectors become the columns of X in host memory, and X is
/// uploaded.
class HostTexture {
 public:
  HostTexture(Index inputs, int width)
      : vector_(round_up(inputs, 4)), texels_(divide_up(inputs, 4), Index{4} * width) {}

  /// `write_vector(column, values)` gives the input vector of each column.
  template <class WriteVector>
  void create(LayerPasses& passes, int columns, WriteVector write_vector) {
    passes.stage(Stage::host_copy, [&] {
      for (Index column = 0; column < columns; ++column) {
        write_vector(column, std::span(vector_));
        for (Index row = 0; row < texels_.rows(); ++row) {
          std::memcpy(&texels_(row, 4 * column), &vector_[4 * row], 4 * sizeof(float));
        }
      }
    });
    passes.stage(Stage::upload, [&] {
      for (Band& band : passes.inputs()) {
        band.texture.write(
            texels_.view().block({0, band.first_row, Index{4} * columns, band.rows}));
      }
    });
  }

 private:
  std::vector<float> vector_;
  Matrix<float> texels_;
};

/// Makes X on the device, telling the pass where each band starts.
void draw_inputs(LayerPasses& passes, const QuadPass& pass, int first_column, int columns) {
  passes.stage(Stage::gather, [&] {
    for (const Band& band : passes.inputs()) {
      pass.set("first", glm::ivec2(first_column, band.first_row));
      pass.draw(band.target, {columns, band.rows});
    }
  });
}

class PassesRows final : public mlp::RowEngine {
 public:
  PassesRows(const mlp::Network& network, const PassOptions& options, const gl::Limits& limits)
      : passes_(network, options, limits),
        outputs_(network.outputs()),
        max_rows_(limits.buffer_bytes / (4 * std::max(network.inputs(), outputs_))),
        gather_({passes_.constants(), shaders::passes_gather_rows_frag}),
        scatter_({passes_.constants(), shaders::passes_scatter_rows_frag}),
        no_target_(gl::Framebuffer::without_targets({passes_.width(), passes_.outputs()[0].rows})) {
    if (options.paper_arrangement) host_.emplace(network.inputs(), passes_.width());
  }

  std::string method() const override { return passes_.method(); }
  Index max_rows() const override { return std::max<Index>(max_rows_, 1); }

  void upload(MatrixView<const float> rows) override {
    results_.reserve(4 * rows.rows() * outputs_);
    rows_ = rows;
    if (!host_) table_.write(rows);
  }

  void run() override {
    const int total = int(divide_up(rows_.rows(), passes_.sheets()));
    for (int first = 0; first < total; first += passes_.width()) {
      const int columns = std::min(passes_.width(), total - first);
      gather(first, columns);
      passes_.run(columns);
      passes_.stage(Stage::readback, [&] { scatter(first, columns); });
    }
  }

  void download(MatrixView<float> outputs) override { results_.read(outputs); }

 private:
  void gather(int first, int columns) {
    if (host_) {
      host_->create(passes_, columns, [&](Index column, std::span<float> vector) {
        std::ranges::copy(rows_.row(first + column), vector.begin());
      });
    } else {
      table_.bind(0);
      gather_.set("table_size", glm::ivec2(rows_.columns(), rows_.rows()));
      draw_inputs(passes_, gather_, first, columns);
    }
  }

  void scatter(int first, int columns) {
    results_.bind(0);
    scatter_.set("table_size", glm::ivec2(outputs_, rows_.rows()));
    for (const Band& band : passes_.outputs()) {
      scatter_.set("first", glm::ivec2(first, band.first_row)).sample("R", 2, band.texture.id());
      scatter_.draw(no_target_, {columns, band.rows});
    }
  }

  LayerPasses passes_;
  Index outputs_, max_rows_;
  QuadPass gather_, scatter_;
  gl::Framebuffer no_target_;
  std::optional<HostTexture> host_;
  MatrixView<const float> rows_;
  gl::Buffer table_, results_;
};

class PassesPage final : public mlp::PageEngine {
 public:
  PassesPage(const mlp::ImageModel& model, const PassOptions& options, const gl::Limits& limits)
      : taps_(model.taps()),
        max_side_(std::min(limits.texture_size, PageTextures::max_side)),
        passes_(model.network(), options, limits),
        gather_({passes_.constants(), shaders::grey_glsl, shaders::passes_gather_page_frag}),
        scatter_({passes_.constants(), shaders::grey_glsl, shaders::passes_scatter_page_frag}) {
    if (options.paper_arrangement) host_.emplace(std::ssize(taps_), passes_.width());
    std::vector<glm::ivec2> offsets(round_up(taps_.size(), 4), {0, 0});
    std::ranges::transform(taps_, offsets.begin(),
                           [](const mlp::Tap& tap) { return glm::ivec2(tap.x, tap.y); });
    offsets_.write(std::as_bytes(std::span(offsets)));
    scatter_.set("threshold", model.threshold());
  }

  std::string method() const override { return passes_.method(); }
  Index max_side() const override { return max_side_; }

  void upload(GreyView tile) override {
    tile_ = tile;
    textures_.upload(tile);
  }

  void run(bool keep_probability) override {
    const gl::Framebuffer& target = textures_.prepare_results(keep_probability);
    const int total = textures_.size().x * divide_up(textures_.size().y, passes_.sheets());
    for (int first = 0; first < total; first += passes_.width()) {
      const int columns = std::min(passes_.width(), total - first);
      gather(first, columns);
      passes_.run(columns);
      passes_.stage(Stage::readback, [&] { scatter(first, columns, target); });
    }
  }

  void download(const Rect& part, const mlp::PageOutputs& outputs) override {
    passes_.stage(Stage::readback, [&] { textures_.download(part, outputs); });
  }

  void publish(Target& target) override { textures_.publish(target); }

 private:
  void gather(int first, int columns) {
    if (host_) {
      host_->create(passes_, columns, [&](Index column, std::span<float> vector) {
        const Index pixel = first + column;
        mlp::gather_window(taps_, tile_, pixel % tile_.columns(), pixel / tile_.columns(), vector);
      });
    } else {
      offsets_.bind(0);
      gather_.sample("page", 0, textures_.page().id());
      draw_inputs(passes_, gather_, first, columns);
    }
  }

  /// Draws over the bounding box of the pixels that these columns stand for.
  void scatter(int first, int columns, const gl::Framebuffer& target) {
    const int width = textures_.size().x;
    const int top = first / width;
    const int lines = (first + columns - 1) / width - top + 1;
    scatter_.set("first_column", first).set("columns", columns).set("page_width", width);
    scatter_.sample("R", 2, passes_.outputs()[0].texture.id());
    scatter_.draw(target, {lines == 1 ? columns : width, lines * passes_.sheets()},
                  {lines == 1 ? first % width : 0, top * passes_.sheets()});
  }

  std::vector<mlp::Tap> taps_;
  Index max_side_;
  LayerPasses passes_;
  QuadPass gather_, scatter_;
  std::optional<HostTexture> host_;
  gl::Buffer offsets_;
  GreyView tile_;
  PageTextures textures_;
};

}  // namespace

std::unique_ptr<mlp::RowEngine> make_passes_engine(const mlp::Network& network,
                                                   const PassOptions& options,
                                                   const gl::Limits& limits) {
  return std::make_unique<PassesRows>(network, options, limits);
}

std::unique_ptr<mlp::PageEngine> make_passes_engine(const mlp::ImageModel& model,
                                                    const PassOptions& options,
                                                    const gl::Limits& limits) {
  return std::make_unique<PassesPage>(model, options, limits);
}

}  // namespace texelnet::mlp_gl
