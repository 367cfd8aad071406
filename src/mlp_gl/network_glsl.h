#pragma once

#include <string>

#include "mlp/image_model.h"

/// Networks as straight-line GLSL, with the weights as literals, so that each multiply-add is one
/// instruction with no load. The code is valid in GLSL 3.30 and GLSL ES 3.00. Only numbers go into
/// it from the model.
namespace texelnet::mlp_gl {

/// The number that shaders/activation.glsl knows it by.
int activation_code(mlp::Activation activation);

/// A float literal that reads back exactly.
std::string glsl_literal(float value);

/// Defines `void NAME(in float x[inputs], out float y[outputs])`.
std::string network_glsl(const mlp::Network& network, std::string_view name);

/// The statements that return the output for one pixel. `tap` is the expression for an input, with
/// "{}" where its x and its y go.
std::string window_body(const mlp::ImageModel& model, std::string_view name, std::string_view tap);

/// For our own shaders: defines `network`, and `float network_window()`, which takes its inputs
/// from their `float tap(int x, int y)`.
std::string window_glsl(const mlp::ImageModel& model);

}  // namespace texelnet::mlp_gl
