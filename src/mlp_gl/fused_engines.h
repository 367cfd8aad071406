#pragma once

#include "mlp_gl/gl_backend.h"

/// A whole network in one fragment or compute shader.
namespace texelnet::mlp_gl {

/// The widest window whose pixels fit the 32 KiB of shared memory that OpenGL promises.
constexpr int max_compute_reach = 29;

std::unique_ptr<mlp::RowEngine> make_fused_engine(const mlp::Network& network, Method method,
                                                  const gl::Limits& limits);

std::unique_ptr<mlp::PageEngine> make_fused_engine(const mlp::ImageModel& model, Method method,
                                                   const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
