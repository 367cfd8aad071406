#pragma once

#include <string>

#include "mlp/graph_model.h"

/// Graphs that leave as shaders; docs/shaders.md describes the files. No text from a model file
/// goes into them.
namespace texelnet::mlp_gl {

/// The contents of NAME.glsl, NAME.json and NAME.bin.
struct GlslPasses {
  std::string shaders, manifest, weights;
};

/// The network's own values in and out, for any engine with GLSL 3.30 or GLSL ES 3.00.
GlslPasses export_glsl_passes(const mlp::GraphModel& model);

/// A user shader that replaces each frame by the model's `mlp::picture_graph`.
std::string export_mpv(const mlp::GraphModel& model);

/// A page that runs the same in WebGL 2, and loads nothing.
std::string export_html(const mlp::GraphModel& model);

}  // namespace texelnet::mlp_gl
