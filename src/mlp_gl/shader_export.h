#pragma once

#include <string>

#include "mlp/image_model.h"

/// Networks that leave as source code. No text from a model file goes into them.
namespace texelnet::mlp_gl {

/// Functions for GLSL 3.30 and GLSL ES 3.00 and newer, all named after `name`. `image` may be null;
/// else it adds the functions that read a page. Throws `UsageError` unless `name` is an identifier.
std::string export_glsl(const mlp::Network& network, const mlp::ImageModel* image,
                        std::string_view name);

/// A user shader that replaces each frame by its mask.
std::string export_mpv(const mlp::ImageModel& model);

}  // namespace texelnet::mlp_gl
