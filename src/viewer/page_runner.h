#pragma once

#include "backends/backends.h"
#include "mlp/tiling.h"

namespace texelnet::viewer {

/// A model on one back end, from a texture of the page to a texture of its output. On CUDA and on
/// shaders, the output of a page that fits in one tile never leaves the GPU.
class PageRunner {
 public:
  /// The page must outlive this.
  PageRunner(mlp::Backend& backend, const gl::Sharing& sharing, mlp::ImageModel model,
             GreyView page)
      : backend_(backend), model_(std::move(model)), page_(page), engine_(backend.load(model_)) {
    const glm::ivec2 size(page.columns(), page.rows());
    scan_ = sharing.make_texture(GL_R8, size);
    output_ = sharing.make_texture(GL_R32F, size);
    scan_->write(page);
    if (is_whole()) engine_->upload(page);
  }

  const gl::Texture& scan() const { return *scan_; }
  const gl::Texture& output() const { return *output_; }

  /// Returns the seconds that the network took.
  double run() {
    if (is_whole()) {
      if (backend_.name() == "cuda") engine_->reload(*scan_);
      const double seconds = backend_.time([&] { engine_->run(true); });
      engine_->publish(*output_);
      return seconds;
    }
    GreyImage mask(page_.rows(), page_.columns());
    Matrix<float> values(page_.rows(), page_.columns());
    const double seconds = wall_clock([&] {
      mlp::run_page(*engine_, model_, page_, {mask, values});
    });
    output_->from_host(values);
    return seconds;
  }

 private:
  bool is_whole() const { return std::max(page_.rows(), page_.columns()) <= engine_->max_side(); }

  mlp::Backend& backend_;
  mlp::ImageModel model_;
  GreyView page_;
  std::unique_ptr<mlp::PageEngine> engine_;
  std::unique_ptr<gl::SharedTexture> scan_, output_;
};

}  // namespace texelnet::viewer
