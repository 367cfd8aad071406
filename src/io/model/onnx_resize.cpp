#include "io/model/onnx_resize.h"

#include <algorithm>
#include <cmath>

#include "core/strings.h"
#include "io/model/onnx_operators.h"

/// Operators that change an image's size without weights: Resize, Upsample and Pad.
namespace texelnet::io {
namespace {

using graph::Extent;

/// The simplest fraction that a scale in single precision stands for.
std::pair<double, double> as_fraction(double scale) {
  constexpr int largest = 16'384;
  if (std::isnan(scale) || scale * largest < 1 || scale > 1024)
    throw UnsupportedForm("with such a scale");
  int down = 1;
  while (down < largest && std::abs(std::round(scale * down) / down - scale) > 1.2e-7 * scale)
    ++down;
  return {std::round(scale * down), down};
}

ResizedAxis resized_to(PassWriter& passes, const Extent& from, const Extent& to) {
  // A whole ratio, even if it was computed from the shape, is spelled as a constant.
  const double up = std::max(std::round(passes.nominal(to / from)), 1.0);
  const double down = std::max(std::round(passes.nominal(from / to)), 1.0);
  if (always_equal(from * up, to * down)) return {from, to, up, down};
  return {from, to, to, from};
}

ResizedAxis resized_by(PassWriter& passes, const Extent& from, const Extent& scale) {
  // A scale that depends on the input's size is a quotient of two sizes, and has been rounded.
  if (!scale.constant())
    return resized_to(passes, from, passes.canonical((from * scale + 1e-3).floor()));
  const auto [up, down] = as_fraction(*scale.constant());
  return {from, (from * up / down).floor(), up, down};
}

void lower_resize(const OnnxCall& call) {
  PassWriter& passes = call.passes;
  const OnnxNode& node = call.node;
  const bool is_old = node.op == "Upsample" || call.opset < 11;
  const std::string mode = node.text("mode", "nearest");
  const bool is_linear = mode == "linear" || mode == "bilinear";
  if (!is_linear && mode != "nearest") throw UnsupportedForm("with the mode " + excerpt(mode));
  if (node.text("keep_aspect_ratio_policy", "stretch") != "stretch")
    throw UnsupportedForm("with a keep_aspect_ratio_policy");

  const Variable from = call.plain(0);
  const std::vector<Extent> sizes = call.list("sizes", 3);
  const std::vector<Extent> given = sizes.empty() ? call.list("scales", is_old ? 1 : 2) : sizes;
  std::vector<int> axes = call.axes(SIZE_MAX, from.rank());
  for (int axis = 0; !node.has("axes") && axis < from.rank(); ++axis) axes.push_back(axis);
  if (given.size() != axes.size()) throw Error("it has not one scale or size for each axis");

  graph::Input input = passes.graph().whole(from.plane);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Extent length = passes.length(from, axes[i]);
    const char role = from.roles[axes[i]];
    if (always_equal(given[i], sizes.empty() ? 1 : length)) continue;
    if (role != 'h' && role != 'w') throw UnsupportedForm("across rows or channels");
    const ResizedAxis axis = (sizes.empty() ? resized_by : resized_to)(passes, length, given[i]);
    const bool shrinks = passes.nominal(axis.up) < passes.nominal(axis.down);
    if (is_linear && node.integer("antialias", 0) != 0 && !never_negative(axis.up - axis.down))
      throw UnsupportedForm("with antialiasing");
    const std::string rounding = is_old ? (shrinks ? "ceil" : "floor") : "round_prefer_floor";
    graph::Resampling& reading = role == 'w' ? input.x : input.y;
    reading = onnx_resampling(
        axis, node.text("coordinate_transformation_mode", is_old ? "asymmetric" : "half_pixel"),
        is_linear ? "" : node.text("nearest_mode", rounding));
    if (is_linear) input.filter = graph::Filter::linear;
  }
  call.give(passes.with_plane(from, passes.resample(input)));
}

int with_padded_channels(PassWriter& passes, int plane, int before, int after) {
  const int channels = passes.graph().channels(plane);
  if (before + channels + after > graph::Graph::max_channels)
    throw UnsupportedForm("with so many channels");
  std::vector<PlaneChannel> picks;
  for (int c = -before; c < channels + after; ++c)
    picks.push_back({plane, c < 0 || c >= channels ? -1 : c});
  return passes.select(std::move(picks));
}

void lower_pad(const OnnxCall& call) {
  PassWriter& passes = call.passes;
  const std::string mode = call.node.text("mode", "constant");
  if (mode != "constant" && mode != "edge" && mode != "reflect")
    throw UnsupportedForm("with the mode " + excerpt(mode));
  if (mode == "constant" &&
      (call.has_input(2) ? call.numbers(2)[0] : call.node.real("value", 0)) != 0)
    throw UnsupportedForm("with another value than zero");

  const Variable from = call.plain(0);
  const std::vector<Extent> pads = call.list("pads", 1);
  std::vector<int> axes = call.axes(3, from.rank());
  for (int axis = 0; !call.has_input(3) && axis < from.rank(); ++axis) axes.push_back(axis);
  if (pads.size() != 2 * axes.size()) throw Error("it has not two pads for each axis");

  graph::Pass pass = passes.pass_over(from.plane);
  if (mode != "constant")
    pass.border = mode == "edge" ? graph::Border::edge : graph::Border::reflect;
  std::pair<int, int> channels;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Extent& before = pads[i];
    const Extent& after = pads[axes.size() + i];
    const char role = from.roles[axes[i]];
    if (before == 0 && after == 0) continue;
    if (role == 'n' || (role == 'c' && mode != "constant"))
      throw UnsupportedForm("across rows or channels");
    if (role == 'c') {
      channels = {passes.fixed(before), passes.fixed(after)};
      continue;
    }
    const PassAxis axis(pass, role);
    // A negative pad cuts first, and the border is then that of what is left.
    const Extent cut = maximum(before * -1, 0);
    axis.reading.length = axis.length - cut + minimum(after, 0);
    axis.reading.offset = cut;
    axis.window.start = minimum(before * -1, 0);
    axis.length = axis.length + before + after;
  }
  const int plane = passes.add(std::move(pass));
  call.give(passes.with_plane(
      from, with_padded_channels(passes, plane, channels.first, channels.second)));
}

graph::Resampling exact_positions(const ResizedAxis& axis, const std::string& coordinates) {
  const auto& [from, to, up, down] = axis;
  if (coordinates == "asymmetric") return {to, down, 0, up};
  if (coordinates == "half_pixel") return {to, down * 2, down - up, up * 2};
  if (coordinates == "pytorch_half_pixel") {  // a single cell lies at 0
    const bool may_be_single = !never_negative(up - down * 2);
    return {to, down * 2, (down - up) * (may_be_single ? minimum(to - 1, 1) : 1), up * 2};
  }
  if (coordinates == "half_pixel_symmetric")
    return {to, down * 2, (1 - to) * down + (from - 1) * up, up * 2};
  if (coordinates == "tf_half_pixel_for_nn") return {to, down * 2, down, up * 2};
  if (coordinates == "align_corners") return {to, from - 1, 0, maximum(to - 1, 1)};
  throw UnsupportedForm("with the coordinates " + excerpt(coordinates));
}

}  // namespace

graph::Resampling onnx_resampling(const ResizedAxis& axis, const std::string& coordinates,
                                  const std::string& rounding) {
  graph::Resampling exact = exact_positions(axis, coordinates);
  const auto& [length, scale, offset, divisor] = exact;
  if (rounding.empty() || rounding == "floor") return exact;
  if (rounding == "ceil") return {length, scale, offset + divisor - 1, divisor};
  if (rounding != "round_prefer_floor" && rounding != "round_prefer_ceil")
    throw UnsupportedForm("with the rounding " + excerpt(rounding));
  const double tie = rounding == "round_prefer_floor" ? 1 : 0;
  return {length, scale * 2, offset * 2 + divisor - tie, divisor * 2};
}

OnnxOperators resampling_operators() {
  return {{"Pad", lower_pad}, {"Resize", lower_resize}, {"Upsample", lower_resize}};
}

}  // namespace texelnet::io
