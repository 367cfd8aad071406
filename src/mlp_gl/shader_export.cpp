#include "mlp_gl/shader_export.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/strings.h"
#include "mlp_gl/network_glsl.h"

namespace texelnet::mlp_gl {
namespace {

/// Past this, compilers take minutes or give up.
constexpr Index most_weights = 100'000;

/// Turns the colour `rgb` into the network's input, by way of the 8-bit grey that it was
/// made for.
constexpr std::string_view grey_of_rgb =
    "floor(dot(rgb, vec3(0.299, 0.587, 0.114)) * 255.0 + 0.5) / 128.0 - 1.0";

void require_identifier(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz_0123456789";
  const std::string lower = lower_case(name);
  if (lower.empty() || lower[0] < 'a' || lower.find_first_not_of(allowed) != std::string::npos ||
      name.starts_with("gl_") || name.ends_with('_') || name.find("__") != std::string_view::npos) {
    throw UsageError(excerpt(name) + " cannot name a GLSL function");
  }
}

std::string opening(const mlp::Network& network) {
  if (network.weight_count() > most_weights) {
    throw Error(fmt::format("{} weights are too many for one shader; the limit is {}",
                            network.weight_count(), most_weights));
  }
  return fmt::format("// A {} network ({}), written by texelnet.\n\nprecision highp float;\n\n",
                     network.shape(), network.activations());
}

}  // namespace

std::string export_glsl(const mlp::Network& network, const mlp::ImageModel* image,
                        std::string_view name) {
  require_identifier(name);
  std::string code = opening(network);
  code += network_glsl(network, name);
  if (image == nullptr) return code;
  return code +
         fmt::format(
             R"(
float {name}_tap(highp sampler2D page, highp ivec2 pixel) {{
  vec4 texel = texelFetch(page, clamp(pixel, ivec2(0), textureSize(page, 0) - 1), 0);
  vec3 rgb = texel.rgb;
  return {grey};
}}

// The output at a pixel. Row 0 is the top of the page, and grey is in all of red, green and blue.
float {name}_window(highp sampler2D page, highp ivec2 pixel) {{
{body}}}

// A pixel is text where the output exceeds this.
const float {name}_threshold = {threshold};
)",
             fmt::arg("name", name), fmt::arg("grey", grey_of_rgb),
             fmt::arg("body",
                      window_body(*image, name,
                                  fmt::format("{}_tap(page, pixel + ivec2({{}}, {{}}))", name))),
             fmt::arg("threshold", glsl_literal(image->threshold())));
}

std::string export_mpv(const mlp::ImageModel& model) {
  const std::string first_lines = opening(model.network());
  return fmt::format(R"(//!HOOK MAIN
//!BIND HOOKED
//!DESC texelnet
{}{}
float network_tap(vec2 offset) {{
  vec3 rgb = HOOKED_texOff(offset).rgb;
  return {};
}}

float network_window() {{
{}}}

vec4 hook() {{
  return vec4(vec3(network_window() > {} ? 0.0 : 1.0), 1.0);
}}
)",
                     first_lines, network_glsl(model.network(), "network"), grey_of_rgb,
                     window_body(model, "network", "network_tap(vec2({}, {}))"),
                     glsl_literal(model.threshold()));
}

}  // namespace texelnet::mlp_gl
