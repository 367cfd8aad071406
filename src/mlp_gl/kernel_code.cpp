#include "mlp_gl/kernel_code.h"

#include <algorithm>

#include "embedded/graph_shaders.h"
#include "mlp_gl/graph_expressions.h"

namespace texelnet::mlp_gl {

using graph::Extent;

std::string pair_glsl(int x, int y) { return fmt::format("ivec2({}, {})", x, y); }

Index KernelCode::read_number(int plane) const {
  return std::ranges::find(kernel_.reads, plane) - kernel_.reads.begin();
}

std::string KernelCode::variable(Index x, Index y) {
  if (placement_ == nullptr) return pair_glsl(int(x), int(y));
  numbers_.emplace_back(x, y);
  return fmt::format("numbers[{}]", numbers_.size() - 1);
}

std::string KernelCode::variable(Index x) {
  return placement_ == nullptr ? std::to_string(x) : variable(x, 0) + ".x";
}

std::string KernelCode::variable(const Extent& x, const Extent& y) {
  if (placement_ != nullptr) {
    const graph::PlannedPlane& input = placement_->plan.planes[0];
    return variable(x.evaluate(input.width, input.height), y.evaluate(input.width, input.height));
  }
  const std::string value = fmt::format("ivec2({}, {})", extent_glsl(x), extent_glsl(y));
  auto known = std::ranges::find(derived_, value);
  if (known == derived_.end()) known = derived_.insert(known, value);
  return fmt::format("numbers[{}]", known - derived_.begin());
}

std::string KernelCode::constant(const Extent& x, const Extent& y) {
  if (!x.constant() || !y.constant()) return variable(x, y);
  return pair_glsl(x.evaluate(1, 1), y.evaluate(1, 1));
}

std::string KernelCode::origin(int plane) {
  const Rect region = placement_ == nullptr ? Rect{} : graph_.region(placement_->plan, plane);
  return variable(region.x, region.y);
}

std::string KernelCode::size(int plane) {
  if (placement_ == nullptr) return variable(graph_.width(plane), graph_.height(plane));
  const Rect region = graph_.region(placement_->plan, plane);
  return variable(region.width, region.height);
}

/// The expression for the texel of `sheet` that is stored `at`, in a plane of this `size`.
std::string KernelCode::texel(int plane) {
  const int sheets = graph_.sheets(plane);
  if (host_ == Host::compute) {
    return fmt::format("read_planes[{} + index_in_plane(sheet, at, size)]",
                       variable(placement_->offsets.at(plane)));
  }
  if (host_ == Host::mpv && plane == 0)
    return "vec4(HOOKED_tex((vec2(at) + 0.5) * HOOKED_pt).rgb, 0.0)";
  if (host_ == Host::mpv) {
    return fmt::format("texelFetch(PLANE{0}_raw, at + size * ivec2(sheet % {1}, sheet / {1}), 0)",
                       plane, panels_across(sheets));
  }
  const Index number = read_number(plane);
  const bool is_plain = placement_ == nullptr && plane == 0 && sheets == 1;
  line("uniform highp sampler2D{} plane{};", is_plain ? "" : "Array", number);
  if (is_plain) {
    return fmt::format("only_channels(texelFetch(plane{}, at, 0), {})", number, graph_.channels(0));
  }
  return fmt::format(
      "texelFetch(plane{}, ivec3({}), 0)", number,
      sheets > most_layers ? "at.x, at.y + sheet / LAYERS * size.y, sheet % LAYERS" : "at, sheet");
}

std::string KernelCode::stored(int plane) const {
  return fmt::format("stored{}", read_number(plane));
}

void KernelCode::write_plane(int plane) {
  const std::string value = texel(plane);
  line("vec4 {}(int sheet, ivec2 cell) {{", stored(plane));
  line("  ivec2 size = {};", size(plane));
  line("  ivec2 at = clamp(cell - {}, ivec2(0), size - 1);", origin(plane));
  line("  return {};\n}}", value);
}

std::string KernelCode::write_read(const graph::Input& input) {
  const auto is_identity = [](const graph::Resampling& axis) {
    return axis.scale == axis.divisor && axis.offset == 0;
  };
  if (is_identity(input.x) && is_identity(input.y)) return stored(input.plane);
  std::string name = fmt::format("resampled{}", resamplings_++);
  line("vec4 {}(int sheet, ivec2 cell) {{", name);
  line("  ivec2 scale = {};", constant(input.x.scale, input.y.scale));
  line("  ivec2 divisor = {};", constant(input.x.divisor, input.y.divisor));
  line("  ivec2 position = max(scale * cell + {}, 0), at = position / divisor;",
       constant(input.x.offset, input.y.offset));
  if (input.filter == graph::Filter::nearest) {
    line("  return {}(sheet, at);\n}}", stored(input.plane));
  } else {
    line(R"(  vec2 share = vec2(position - at * divisor) / vec2(divisor);
  return mix(mix({0}(sheet, at), {0}(sheet, at + ivec2(1, 0)), share.x),
             mix({0}(sheet, at + ivec2(0, 1)), {0}(sheet, at + 1), share.x), share.y);
}})",
         stored(input.plane));
  }
  return name;
}

void KernelCode::write_inputs(const graph::Pass& pass) {
  const bool share_a_sheet = graph_.input_sheets(pass) == 1;
  std::string value;
  int before = 0;  // sheets, or lanes of the one sheet
  for (const graph::Input& input : pass.inputs) {
    const std::string read = write_read(input);
    const bool is_last = &input == &pass.inputs.back();
    if (share_a_sheet) {  // The lanes that a plane does not use are zero.
      value +=
          fmt::format("{}(0, cell).{}{}", read, std::string_view("xyzwxyzw").substr(4 - before, 4),
                      is_last ? "" : " + ");
      before += graph_.channels(input.plane);
    } else {
      const std::string own = fmt::format("{}(sheet - {}, cell)", read, before);
      before += graph_.sheets(input.plane);
      value += is_last ? own : fmt::format("sheet < {} ? {} : ", before, own);
    }
  }
  line("vec4 read_inputs(int sheet, ivec2 cell) {{ return {}; }}", value);
}

KernelShader KernelCode::finish() const {
  std::string head = "precision highp float;\nprecision highp int;\n";
  if (host_ == Host::fragment)
    head += "uniform highp sampler2D weights;\n#define WEIGHT_TEXTURE weights\n";
  head += host_ == Host::compute ? graph_shaders::buffer_planes_glsl
                                 : graph_shaders::texture_weights_glsl;
  if (placement_ != nullptr) {
    head += fmt::format("uniform ivec2 numbers[{}];\nvoid derive_sizes() {{}}\n", numbers_.size());
    return {head + code_, numbers_};
  }
  head += host_ == Host::mpv ? "#define source_size ivec2(HOOKED_size + 0.5)\n"
                             : "uniform ivec2 source_size;\n";
  head += fmt::format("ivec2 numbers[{}];\nvoid derive_sizes() {{\n", derived_.size());
  for (std::size_t i = 0; i < derived_.size(); ++i)
    head += fmt::format("  numbers[{}] = {};\n", i, derived_[i]);
  return {head + "}\n" + code_};
}

}  // namespace texelnet::mlp_gl
