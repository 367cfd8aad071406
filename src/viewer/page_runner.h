#pragma once

#include "extract/page_result.h"

namespace texelnet::viewer {

/// A model on one back end, from a texture of the page to a texture of its output. For a plain
/// model on CUDA or on shaders, the output of a page that fits in one tile never leaves the GPU.
class PageRunner {
 public:
  /// With `guard`, what the guard restores has the output 1.
  PageRunner(mlp::Backend& backend, const gl::Sharing& sharing, const extract::PageModel& model,
             std::shared_ptr<const io::Page> page, bool guard);

  const gl::Texture& scan() const { return *scan_; }
  const gl::Texture& output() const { return *output_; }

  /// Returns the seconds that the network took.
  double run();

  /// What the page pipeline makes of the last run's output, at any threshold.
  extract::PageResult result(float threshold) const;

 private:
  mlp::Backend& backend_;
  std::shared_ptr<const io::Page> page_;
  float threshold_;
  bool guard_;
  std::unique_ptr<mlp::PageEngine> resident_;      ///< null unless the output stays on the device
  std::unique_ptr<extract::Extractor> extractor_;  ///< for all other cases
  extract::Extraction extraction_;                 ///< the extractor's last
  std::unique_ptr<gl::SharedTexture> scan_, output_;
};

}  // namespace texelnet::viewer
