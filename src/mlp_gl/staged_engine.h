#pragma once

#include "mlp_gl/buffer_engine.h"
#include "mlp_gl/gl_backend.h"

namespace texelnet::mlp_gl {

using LoadNetwork = std::function<std::unique_ptr<BufferEngine>(const mlp::Network&)>;

/// For models that are not plain. The planes lie in one buffer, and each network runs on tables
/// that are gathered from it. Only `Method::compute` uses compute shaders for that.
std::unique_ptr<mlp::PageEngine> make_staged_engine(const mlp::ImageModel& model, Method method,
                                                    const LoadNetwork& load,
                                                    const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
