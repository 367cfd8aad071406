#pragma once

#include "mlp_gl/gl_backend.h"

/// A whole network in one fragment or compute shader.
namespace texelnet::mlp_gl {

std::unique_ptr<mlp::RowEngine> make_fused_engine(const mlp::Network& network, Method method,
                                                  const gl::Limits& limits);

std::unique_ptr<mlp::PageEngine> make_fused_engine(const mlp::ImageModel& model, Method method,
                                                   const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
