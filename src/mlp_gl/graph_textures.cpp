#include "mlp_gl/graph_textures.h"

#include <fmt/core.h>

#include "core/error.h"
#include "embedded/graph_shaders.h"
#include "gl/context.h"
#include "gl/saved_state.h"
#include "mlp_gl/graph_compute.h"

namespace texelnet::mlp_gl {
namespace {

int level_parameter(GLuint texture, GLenum name) {
  GLint value = 0;
  glGetTextureLevelParameteriv(texture, 0, name, &value);
  return value;
}

}  // namespace

glm::ivec3 checked_size(GLuint texture, GLenum target) {
  GLint found = 0;
  if (glIsTexture(texture) == GL_TRUE) glGetTextureParameteriv(texture, GL_TEXTURE_TARGET, &found);
  if (GLenum(found) != target || level_parameter(texture, GL_TEXTURE_WIDTH) == 0) {
    throw Error(fmt::format("the input is not a GL_TEXTURE_2D{} with an image",
                            target == GL_TEXTURE_2D ? "" : "_ARRAY"));
  }
  return {level_parameter(texture, GL_TEXTURE_WIDTH), level_parameter(texture, GL_TEXTURE_HEIGHT),
          level_parameter(texture, GL_TEXTURE_DEPTH)};
}

bool has_colour(GLuint texture) { return level_parameter(texture, GL_TEXTURE_BLUE_SIZE) > 0; }

TextureGraph::TextureGraph(const graph::Graph& graph, GLenum format, bool bottom_first,
                           const gl::Limits& limits)
    : engine_(make_compute_graph(graph, limits)),
      format_(format),
      transfer_(engine_->compile_transfer(
          fmt::format("#define LAYERED_SOURCE {:d}\n{}{}", graph.channels(0) > 4,
                      graph_shaders::functions_glsl, graph_shaders::texture_transfer_glsl))) {
  transfer_.wait();
  transfer_.set("is_bottom_first", bottom_first);
}

/// Halves a part of the output along its longer side until its plan fits.
void TextureGraph::add_tiles(glm::ivec2 size, const Rect& part) {
  const graph::Graph& graph = engine_->graph();
  graph::Plan plan = graph::make_plan(graph, size.x, size.y, {graph.output(), part});
  if (plan.bytes(graph) <= engine_->limits().bytes) return tiles_.push_back(std::move(plan));
  if (std::max(part.width, part.height) < 8)
    throw Error("the network needs more of the device's memory than it has, even in tiles");
  const Index left = part.width > part.height ? part.width / 2 : 0;
  const Index top = part.width > part.height ? 0 : part.height / 2;
  add_tiles(size, {part.x, part.y, left > 0 ? left : part.width, top > 0 ? top : part.height});
  add_tiles(size, {part.x + left, part.y + top, part.width - left, part.height - top});
}

void TextureGraph::resize(glm::ivec2 size) {
  source_size_ = {0, 0};
  tiles_.clear();
  const graph::Graph& graph = engine_->graph();
  const Rect whole = graph::make_plan(graph, size.x, size.y).planes.back().region;
  if (std::max(whole.width, whole.height) > gl::integer(GL_MAX_TEXTURE_SIZE)) {
    throw Error(
        fmt::format("a result of {} x {} exceeds the largest texture", whole.width, whole.height));
  }
  add_tiles(size, whole);
  const int layers = divide_up(graph.channels(graph.output()), 4);
  const glm::ivec2 sides(whole.width, whole.height);
  result_ = layers == 1 ? gl::Texture(format_, sides) : gl::Texture(format_, sides, layers);
  source_size_ = size;
}

void TextureGraph::transfer(const graph::Plan& plan, int plane) {
  const Rect& region = plan.planes[plane].region;
  const int channels = engine_->graph().channels(plane);
  engine_->bind_plane(transfer_, plane);
  transfer_.set("uploads", plane == 0)
      .set("channels", channels)
      .set("origin", glm::ivec2(region.x, region.y))
      .set("texture_height", int(plan.planes[plane].height));
  for (int sheet = 0; 4 * sheet < channels; ++sheet) {
    glBindImageTexture(0, result_.id(), 0, GL_FALSE, plane == 0 ? 0 : sheet, GL_WRITE_ONLY,
                       format_);
    transfer_.set("sheet", sheet)
        .dispatch({divide_up(region.width, 32), divide_up(region.height, 8)});
  }
  glMemoryBarrier(GL_ALL_BARRIER_BITS);  // The caller may use the result in any way.
}

const gl::Texture& TextureGraph::run(GLuint source) {
  const int layers = divide_up(engine_->graph().channels(0), 4);
  const glm::ivec3 size = checked_size(source, layers == 1 ? GL_TEXTURE_2D : GL_TEXTURE_2D_ARRAY);
  if (size.z != layers) throw Error(fmt::format("the input must have {} layers", layers));
  if (source == result_.id()) throw Error("the input is this object's own result");
  if (glm::ivec2(size) != source_size_) resize(size);

  const gl::SavedComputeState saved;
  glBindSampler(0, sampler_.id());
  transfer_.sample("source", 0, source).set("has_colour", has_colour(source));
  for (const graph::Plan& plan : tiles_) {
    engine_->prepare(plan);
    transfer(plan, 0);
    engine_->run();
    transfer(plan, plan.output);
  }
  gl::check_errors();
  return result_;
}

}  // namespace texelnet::mlp_gl
