#pragma once

#include "mlp_gl/gl_backend.h"

namespace texelnet::mlp_gl {

/// A table through one tiled compute shader a layer. Null if a layer has more than 16,384 units, or
/// one tile of rows does not fit a buffer.
std::unique_ptr<mlp::RowEngine> make_tiled_engine(const mlp::Network& network,
                                                  const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
