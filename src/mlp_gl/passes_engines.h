#pragma once

#include "mlp_gl/gl_backend.h"

/// Feed a table or a page through `LayerPasses`, one texture X at a time.
namespace texelnet::mlp_gl {

std::unique_ptr<mlp::RowEngine> make_passes_engine(const mlp::Network& network,
                                                   const PassOptions& options,
                                                   const gl::Limits& limits);

std::unique_ptr<mlp::PageEngine> make_passes_engine(const mlp::ImageModel& model,
                                                    const PassOptions& options,
                                                    const gl::Limits& limits);

}  // namespace texelnet::mlp_gl
