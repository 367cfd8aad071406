#include "mlp_gl/fused_engines.h"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "embedded/shaders.h"
#include "mlp_gl/compute_page.h"
#include "mlp_gl/network_glsl.h"
#include "mlp_gl/page_textures.h"
#include "mlp_gl/quad_pass.h"

namespace texelnet::mlp_gl {
namespace {

class FusedRows final : public mlp::RowEngine {
 public:
  FusedRows(const mlp::Network& network, Method method, const gl::Limits& limits)
      : outputs_(network.outputs()),
        max_rows_(std::min({limits.buffer_bytes / (4 * std::max(network.inputs(), outputs_)),
                            limits.work_per_draw / network.weight_count(),
                            std::min<Index>(limits.texture_size, 16384) * group})) {
    const std::string head =
        fmt::format("const int INPUTS = {}, OUTPUTS = {}, GROUP = {};\n{}", network.inputs(),
                    outputs_, group, network_glsl(network, "network"));
    if (method == Method::fragment) {
      fragment_ = QuadPass({head, shaders::fused_rows_glsl, shaders::fused_rows_frag});
    } else {
      compute_ = gl::Program({head, shaders::fused_rows_glsl, shaders::fused_rows_comp});
    }
  }

  std::string method() const override { return "fused"; }
  Index max_rows() const override { return std::max<Index>(max_rows_, 1); }

  void upload(MatrixView<const float> rows) override {
    rows_ = int(rows.rows());
    table_.write(rows);
    results_.reserve(4 * rows.rows() * outputs_);
    if (fragment_) no_target_ = gl::Framebuffer::without_targets({group, divide_up(rows_, group)});
  }

  void run() override {
    table_.bind(0);
    results_.bind(1);
    if (fragment_) {
      fragment_->set("rows", rows_);
      fragment_->draw(no_target_, {group, divide_up(rows_, group)});
    } else {
      compute_.set("rows", rows_).dispatch({divide_up(rows_, group), 1});
    }
  }

  void download(MatrixView<float> outputs) override { results_.read(outputs); }

 private:
  static constexpr int group = 128;  ///< rows in a work group, or in a line of the target

  Index outputs_, max_rows_;
  int rows_ = 0;
  std::optional<QuadPass> fragment_;
  gl::Framebuffer no_target_;
  gl::Program compute_;
  gl::Buffer table_, results_;
};

class FusedPage final : public mlp::PageEngine {
 public:
  FusedPage(const mlp::ImageModel& model, Method method, const gl::Limits& limits)
      : max_side_(
            std::min({limits.texture_size, PageTextures::max_side,
                      Index(std::sqrt(limits.work_per_draw / model.network().weight_count()))})) {
    if (method == Method::fragment) {
      fragment_ = QuadPass({window_glsl(model), shaders::grey_glsl, shaders::fused_page_frag});
      fragment_->set("threshold", model.threshold());
    } else {
      compute_.emplace(model);
    }
  }

  std::string method() const override { return "fused"; }
  Index max_side() const override { return max_side_; }

  void upload(GreyView tile) override { textures_.upload(tile); }

  void run(bool keep_probability) override {
    const gl::Framebuffer& target = textures_.prepare_results(keep_probability);
    if (fragment_) {
      fragment_->sample("page", 0, textures_.page().id());
      fragment_->draw(target, textures_.size());
    } else {
      compute_->run({textures_.page().id(), textures_.mask().id(), textures_.probability().id()},
                    {0, 0, textures_.size().x, textures_.size().y});
      glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    }
  }

  void download(const Rect& part, const mlp::PageOutputs& outputs) override {
    textures_.download(part, outputs);
  }

  void publish(Target& target) override { textures_.publish(target); }

 private:
  Index max_side_;
  std::optional<QuadPass> fragment_;
  std::optional<ComputePage> compute_;
  PageTextures textures_;
};

}  // namespace

std::unique_ptr<mlp::RowEngine> make_fused_engine(const mlp::Network& network, Method method,
                                                  const gl::Limits& limits) {
  return std::make_unique<FusedRows>(network, method, limits);
}

std::unique_ptr<mlp::PageEngine> make_fused_engine(const mlp::ImageModel& model, Method method,
                                                   const gl::Limits& limits) {
  return std::make_unique<FusedPage>(model, method, limits);
}

}  // namespace texelnet::mlp_gl
