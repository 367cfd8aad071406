#pragma once

#include "gl/objects.h"
#include "mlp/backend.h"

namespace texelnet::mlp_gl {

/// A tile and its results on the GPU. Row 0 of each texture is the top of the page.
class PageTextures {
 public:
  /// Bounds the memory of a tile.
  static constexpr Index max_side = 2048;

  void upload(GreyView tile);

  /// Makes the textures for the results. Output 0 of the target is the mask, and output 1, if it
  /// is kept, the probability.
  const gl::Framebuffer& prepare_results(bool keep_probability);

  void download(const Rect& part, const mlp::PageOutputs& outputs) const;

  void publish(Target& target) const;

  glm::ivec2 size() const { return page_.size(); }
  const gl::Texture& page() const { return page_; }
  const gl::Texture& mask() const { return mask_; }
  const gl::Texture& probability() const { return probability_; }

 private:
  gl::Texture page_, mask_, probability_;
  gl::Framebuffer target_;
};

}  // namespace texelnet::mlp_gl
