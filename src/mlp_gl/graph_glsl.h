#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <map>
#include <string>

#include "mlp_gl/graph_kernels.h"

/// The one generator of shaders for graphs, which the back ends and the exports share. It writes
/// the constants, the reads and the steps of a kernel around the files of shaders/graph. Only
/// numbers go into the code from the model. Fragment shaders are valid in GLSL 3.30 and ES 3.00.
namespace texelnet::mlp_gl {

enum class Host {
  compute,   ///< planes and weights lie in buffers
  fragment,  ///< a plane is an array texture with a layer for each sheet
  mpv,       ///< a plane is a texture with its sheets side by side
};

/// A plane with more sheets continues below itself. OpenGL 4.5 promises this many layers.
constexpr int most_layers = 2048;

/// The number of sheets in a row of `Host::mpv`'s texture.
int panels_across(int sheets);

/// What one invocation computes of a kernel's first pass, and how a compute shader groups them.
struct Block {
  int cells = 1, sheets = 1;
  glm::ivec3 threads{128, 1, 1};  ///< z counts blocks of sheets
  int depth = 0;  ///< the input sheets that a convolution holds in shared memory, if any

  bool is_tiled() const { return depth > 0; }

  /// The cells of a work group. Unless it is tiled, they are counted row after row.
  glm::ivec2 tile() const { return {threads.x, threads.y * cells}; }

  /// The texels of shared memory that a tiled convolution needs.
  int window_texels(const graph::Pass& pass) const;
  int filter_texels(const graph::Pass& pass) const;
};

/// The most render targets of a draw. OpenGL ES 3.0 promises this many.
constexpr int most_targets = 4;

/// The block of a fragment shader that has at most this many render targets.
Block fragment_block(const KernelGraph& graph, const Kernel& kernel, int targets);

/// Where a back end has put the planes.
struct Placement {
  const graph::Plan& plan;
  std::map<int, int> offsets;  ///< of the planes in `Host::compute`'s buffer, in texels
};

struct KernelShader {
  std::string source;  ///< with no `#version` line
  /// The values of `uniform ivec2 numbers[]`. They hold all that depends on the size, and the
  /// numbers of sheets, so that one program serves many passes and plans.
  std::vector<glm::ivec2> numbers;
};

/// With no placement, the shader is for export: it derives all sizes from `source_size`, and an
/// input of up to four channels is a plain 2-D texture. Read k is the sampler `planeK`, and in mpv
/// plane n is the texture PLANEn, and the caller defines WEIGHT_TEXTURE and IS_PICTURE.
KernelShader write_kernel(const KernelGraph& graph, const Kernel& kernel, Host host,
                          const Block& block, const Placement* placement = nullptr);

}  // namespace texelnet::mlp_gl
