#pragma once

#include <glm/vec3.hpp>
#include <memory>

#include "mlp_gl/graph_engine.h"

namespace texelnet::mlp_gl {

/// The size of a caller's texture. Throws unless it has this target and an image.
glm::ivec3 checked_size(GLuint texture, GLenum target);

bool has_colour(GLuint texture);

/// A graph from texture to texture, in someone else's context, whose state it leaves as it was. A
/// plane of up to four channels is a 2-D texture, and a larger one an array of them.
class TextureGraph {
 public:
  /// `format` is that of the result. With `bottom_first`, row 0 of both textures is the bottom.
  TextureGraph(const graph::Graph& graph, GLenum format, bool bottom_first,
               const gl::Limits& limits);

  /// The result is this object's, and lasts until the next call.
  const gl::Texture& run(GLuint source);

 private:
  void resize(glm::ivec2 size);
  void add_tiles(glm::ivec2 size, const Rect& part);
  void transfer(const graph::Plan& plan, int plane);

  std::unique_ptr<GraphEngine> engine_;
  GLenum format_;
  gl::Program transfer_;
  gl::NearestSampler sampler_;  ///< so that the caller's filters and mipmaps do not matter
  glm::ivec2 source_size_{0};
  std::vector<graph::Plan> tiles_;
  gl::Texture result_;
};

}  // namespace texelnet::mlp_gl
