#pragma once

#include <optional>

#include "gl/limits.h"
#include "mlp/backend.h"

namespace texelnet::mlp_gl {

enum class Method { passes, fragment, compute };

/// What `Method::passes` does with each texture X. The first two are the paper's way to make it.
enum class Stage { host_copy, upload, gather, product, activation, readback };

struct PassOptions {
  /// The width of texture X, in texels. It is lowered where a draw would exceed the limits. The
  /// default is the widest that OpenGL promises; `bench widths` finds no gain past it.
  Index texture_width = 16384;

  /// As the paper timed it: X is built on the host and has one sheet, and bias and activation
  /// take a pass of their own.
  bool paper_arrangement = false;

  /// If set, it is given each stage to run, so that a benchmark can time them apart.
  std::function<void(Stage, const std::function<void()>&)> around_stage;
};

/// `limits` replaces those of the driver. Throws `Unavailable` without OpenGL 4.5.
std::unique_ptr<mlp::Backend> make_gl_backend(Method method, const PassOptions& options = {},
                                              const std::optional<gl::Limits>& limits = {});

/// Whether `Method::fragment` and `Method::compute` put this network in one shader.
/// They run larger ones a layer at a time.
bool can_fuse(const mlp::Network& network);

}  // namespace texelnet::mlp_gl
