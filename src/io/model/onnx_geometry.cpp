#include "io/model/onnx_geometry.h"

#include <algorithm>
#include <cmath>

#include "graph/extent_algebra.h"
#include "graph/pass_algebra.h"
#include "io/model/onnx_file.h"
#include "io/model/onnx_resize.h"

namespace texelnet::io {
namespace {

using graph::Extent;
using graph::Resampling;

int reach_of(const graph::Window& window) { return window.dilation * (window.taps - 1) + 1; }

/// The axis as a Resize with a scale. Only scales that single precision holds exactly will do.
std::optional<ResizedAxis> as_scaled(const Extent& from, const Resampling& cells) {
  if (!cells.scale.constant() || !cells.divisor.constant()) return {};
  const double scale = *cells.divisor.constant() / *cells.scale.constant();
  constexpr double finest = 64;
  if (scale <= 0 || scale > 1024 || scale * finest != std::floor(scale * finest)) return {};
  const Extent to = (from * scale).floor();
  if (!never_negative(to - cells.length)) return {};
  return ResizedAxis{from, to, scale * finest, finest};
}

bool same_positions(const Resampling& a, const Resampling& b, graph::Filter filter) {
  if (!always_equal(a.scale * b.divisor, b.scale * a.divisor)) return false;
  if (filter == graph::Filter::linear)
    return always_equal(a.offset * b.divisor, b.offset * a.divisor);
  const auto cell = [](const Resampling& axis, double u) {
    return ((axis.scale * u + axis.offset) / axis.divisor).floor().constant();
  };
  for (int u = 0; u <= 1024; ++u) {  // The pattern repeats after so many cells at most.
    if (!cell(a, u) || cell(a, u) != cell(b, u)) return false;
  }
  return true;
}

}  // namespace

std::string GeometryWriter::cast(const std::string& value, int type) {
  return writer_.node("Cast", {value}, {{"to", Index{type}}});
}

std::string GeometryWriter::as_double(const Extent& extent) {
  using Symbol = Extent::Symbol;
  std::string& known = extents_[extent.text()];
  if (!known.empty()) return known;
  if (extent == Extent::width() || extent == Extent::height()) {
    const std::string axis = writer_.integers({extent == Extent::width() ? 3 : 2});
    return known =
               cast(writer_.node("Gather", {writer_.node("Shape", {input_}), axis}), onnx_double);
  }
  const std::map<Symbol, std::string> operators{{Symbol::add, "Add"},
                                                {Symbol::multiply, "Mul"},
                                                {Symbol::divide, "Div"},
                                                {Symbol::min, "Min"},
                                                {Symbol::max, "Max"}};
  std::vector<std::string> stack;
  for (const auto& [symbol, number] : extent.terms()) {
    if (symbol == Symbol::number) {
      stack.push_back(writer_.doubles({number}));
    } else if (symbol == Symbol::width || symbol == Symbol::height) {
      stack.push_back(as_double(symbol == Symbol::width ? Extent::width() : Extent::height()));
    } else if (symbol == Symbol::floor) {
      stack.back() = writer_.node("Floor", {stack.back()});
    } else {
      const std::string b = stack.back();
      stack.pop_back();
      std::string& a = stack.back();
      if (symbol != Symbol::remainder) {
        a = writer_.node(operators.at(symbol), {a, b});
        continue;
      }
      const std::string times = writer_.node("Floor", {writer_.node("Div", {a, b})});
      a = writer_.node("Sub", {a, writer_.node("Mul", {times, b})});
    }
  }
  return known = stack.back();
}

std::string GeometryWriter::as_integers(const std::vector<Extent>& extents) {
  std::vector<Index> numbers;
  for (const Extent& extent : extents) {
    const Extent shortest = graph::ExtentPool().canonical(extent);
    if (shortest.constant()) numbers.push_back(shortest.evaluate(1, 1));
  }
  if (numbers.size() == extents.size()) return writer_.integers(numbers);
  std::vector<std::string> parts(extents.size());
  std::ranges::transform(extents, parts.begin(),
                         [&](const Extent& each) { return as_double(each); });
  return cast(writer_.node("Concat", parts, {{"axis", Index{0}}}), onnx_int64);
}

std::string GeometryWriter::sliced(const std::string& value, Index axis, const Resampling& cells) {
  const Extent end = (cells.length - 1) * cells.scale + cells.offset + 1;
  return writer_.node("Slice", {value, as_integers({cells.offset}), as_integers({end}),
                                writer_.integers({axis}), as_integers({cells.scale})});
}

std::string GeometryWriter::gathered(const std::string& value, Index axis, const Resampling& cells,
                                     const Extent& length, graph::Filter filter) {
  const auto with = [&](const std::string& op, const std::string& list, const Extent& operand) {
    return writer_.node(op, {list, as_double(operand)});
  };
  const auto lone = [&](const Extent& number) {
    return writer_.node("Squeeze", {as_double(number)});
  };
  const auto at = [&](const std::string& places) {
    return writer_.node("Gather", {value, cast(places, onnx_int64)}, {{"axis", axis}});
  };
  std::string places = writer_.node("Range", {lone(0), lone(cells.length), lone(1)});
  places = with("Div", with("Add", with("Mul", places, cells.scale), cells.offset), cells.divisor);
  places = with("Min", with("Max", places, 0), length - 1);
  const std::string below = writer_.node("Floor", {places});
  std::string first = at(below);
  if (filter == graph::Filter::nearest) return first;
  const std::string rise =
      writer_.node("Sub", {at(with("Min", with("Add", below, 1), length - 1)), first});
  std::string weights = cast(writer_.node("Sub", {places, below}), onnx_float);
  if (axis == 2) weights = writer_.node("Unsqueeze", {weights, writer_.integers({1})});
  return writer_.node("Add", {first, writer_.node("Mul", {rise, weights})});
}

std::optional<std::string> GeometryWriter::resized(const std::string& value,
                                                   const graph::Input& input) {
  const Extent width = graph_.width(input.plane);
  const Extent height = graph_.height(input.plane);
  const bool is_linear = input.filter == graph::Filter::linear;
  const std::optional<ResizedAxis> scaled_x = as_scaled(width, input.x);
  const std::optional<ResizedAxis> scaled_y = as_scaled(height, input.y);
  const bool by_scales = scaled_x && scaled_y;
  if (!by_scales && !is_linear) return {};
  const ResizedAxis x =
      by_scales ? *scaled_x : ResizedAxis{width, input.x.length, input.x.length, width};
  const ResizedAxis y =
      by_scales ? *scaled_y : ResizedAxis{height, input.y.length, input.y.length, height};
  for (const std::string coordinates : {"asymmetric", "half_pixel", "align_corners"}) {
    const std::string rounding = is_linear                     ? ""
                                 : coordinates == "asymmetric" ? "floor"
                                                               : "round_prefer_floor";
    if (!same_positions(input.x, onnx_resampling(x, coordinates, rounding), input.filter) ||
        !same_positions(input.y, onnx_resampling(y, coordinates, rounding), input.filter)) {
      continue;
    }
    std::vector<std::string> inputs{value, "", ""};
    if (by_scales) {
      const auto scale = [](const ResizedAxis& axis) {
        return float(*(axis.up / axis.down).constant());
      };
      inputs[2] = writer_.floats({4}, std::array{1.0F, 1.0F, scale(y), scale(x)});
    } else {
      const std::string kept =
          writer_.node("Gather", {writer_.node("Shape", {value}), writer_.integers({0, 1})});
      inputs.push_back(
          writer_.node("Concat", {kept, as_integers({y.to, x.to})}, {{"axis", Index{0}}}));
    }
    OnnxWriter::Attributes attributes{{"coordinate_transformation_mode", coordinates},
                                      {"mode", is_linear ? "linear" : "nearest"}};
    if (!is_linear) attributes["nearest_mode"] = rounding;
    std::string result = writer_.node("Resize", inputs, attributes);
    if (!always_equal(y.to, input.y.length)) result = sliced(result, 2, {input.y.length});
    if (!always_equal(x.to, input.x.length)) result = sliced(result, 3, {input.x.length});
    return result;
  }
  return {};
}

std::string GeometryWriter::resampled(std::string value, const graph::Input& input) {
  if (input.x.divisor != 1 || input.y.divisor != 1) {
    if (std::optional<std::string> result = resized(value, input)) return *result;
  }
  for (const Index axis : {2, 3}) {
    const Resampling& cells = axis == 2 ? input.y : input.x;
    const Extent length = axis == 2 ? graph_.height(input.plane) : graph_.width(input.plane);
    if (cells == Resampling{length}) continue;
    value = is_crop(cells, length) && never_negative(cells.scale - 1)
                ? sliced(value, axis, cells)
                : gathered(value, axis, cells, length, input.filter);
  }
  return value;
}

std::string GeometryWriter::covered(std::string value, const graph::Pass& pass, float filling) {
  std::vector<Extent> pads(8);
  std::vector<std::pair<Index, Resampling>> cuts;
  for (const Index axis : {2, 3}) {
    const graph::Window& window = axis == 2 ? pass.y : pass.x;
    const Extent& length = axis == 2 ? pass.inputs[0].y.length : pass.inputs[0].x.length;
    const Extent& cells = axis == 2 ? pass.height : pass.width;
    const Extent span = (cells - 1) * window.stride + reach_of(window);
    const Extent beyond = window.start + span - length;
    pads[axis] = maximum(window.start * -1, 0);
    pads[axis + 4] = maximum(beyond, 0);
    const Extent first = maximum(window.start, 0);
    if (pass.operation == graph::Operation::copy && window.stride > 1) {
      cuts.emplace_back(axis, Resampling{cells, window.stride, first});
    } else if (!always_equal(first, 0) || !never_negative(beyond)) {
      cuts.emplace_back(axis, Resampling{span, 1, first});
    }
  }
  if (!std::ranges::all_of(pads, [](const Extent& pad) { return always_equal(pad, 0); })) {
    const std::string mode = pass.border == graph::Border::zero   ? "constant"
                             : pass.border == graph::Border::edge ? "edge"
                                                                  : "reflect";
    value =
        writer_.node("Pad", {value, as_integers(pads), writer_.scalar(filling)}, {{"mode", mode}});
  }
  for (const auto& [axis, cells] : cuts) value = sliced(value, axis, cells);
  return value;
}

std::optional<std::vector<Index>> GeometryWriter::constant_pads(const graph::Pass& pass) {
  std::vector<Index> pads(4);
  for (const int axis : {0, 1}) {
    const graph::Window& window = axis == 0 ? pass.y : pass.x;
    const Extent& length = axis == 0 ? pass.inputs[0].y.length : pass.inputs[0].x.length;
    const double before = -window.start.constant().value_or(1);
    // A pool's padding must be narrower than its window.
    const int limit = pass.weights.empty() ? window.taps : reach_of(window) + window.stride;
    if (before < 0 || before >= limit) return {};
    const auto fits = [&](int after) {
      const Extent moves = (length + (before + after - reach_of(window))) / window.stride;
      return always_equal(moves.floor() + 1, axis == 0 ? pass.height : pass.width);
    };
    int after = 0;
    while (after < std::min(limit, 256) && !fits(after)) ++after;
    if (after == limit || !fits(after)) return {};
    if (pass.border != graph::Border::zero && before + after > 0) return {};
    pads[axis] = Index(before);
    pads[axis + 2] = after;
  }
  return pads;
}

}  // namespace texelnet::io
