#pragma once

#include <string>

#include "mlp/image_model.h"

/// Networks as straight-line GLSL, with the weights as literals, so that each multiply-add is one
/// instruction with no load. The code is valid in GLSL 3.30 and GLSL ES 3.00. Only numbers go into
/// it from the model.
namespace texelnet::mlp_gl {

/// A float literal that reads back exactly.
std::string glsl_literal(float value);

/// Defines `void NAME(in float x[inputs], out float y[outputs])`.
std::string network_glsl(const mlp::Network& network, std::string_view name);

/// Also defines `float NAME_window()`, the output for one pixel. It takes each input from
/// `float TAP(int x, int y)`, which it declares and the caller defines.
std::string window_glsl(const mlp::ImageModel& model, std::string_view name, std::string_view tap);

}  // namespace texelnet::mlp_gl
