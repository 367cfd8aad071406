#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "io/model/onnx_operators.h"

/// Operators that pick or join values, of constants and of variables alike.
namespace texelnet::io {
namespace {

using graph::Extent;

/// Entries of one axis: `count` of them, from `first` on.
struct AxisRange {
  int axis;
  Extent first, count;
  int step = 1;
};

OnnxValue picked(PassWriter& passes, const OnnxValue& value, int axis, std::vector<int> entries) {
  if (const auto* from = std::get_if<OnnxConstant>(&value)) {
    const Index length = from->shape[axis];
    const Index inner = element_count(std::span(from->shape).subspan(axis + 1));
    std::vector<Index> shape = from->shape;
    shape[axis] = std::ssize(entries);
    OnnxConstant result = constant_like(*from, shape);
    for (Index outer = 0; outer < element_count(std::span(shape).first(axis)); ++outer) {
      for (const int entry : entries) {
        const Index first = (outer * length + axis_number(entry, int(length))) * inner;
        for (Index i = 0; i < inner; ++i) result.append(*from, first + i);
      }
    }
    return result;
  }
  const Variable from = passes.plain_along(std::get<Variable>(value), axis);
  if (from.roles[axis] != 'c') throw UnsupportedForm("across rows or cells");
  std::vector<PlaneChannel> channels(entries.size());
  std::ranges::transform(entries, channels.begin(), [&](int entry) {
    return PlaneChannel{from.plane, axis_number(entry, passes.graph().channels(from.plane))};
  });
  return passes.with_plane(from, passes.select(std::move(channels)));
}

OnnxValue sliced(PassWriter& passes, const OnnxValue& value, const AxisRange& range) {
  const auto* variable = std::get_if<Variable>(&value);
  if (variable != nullptr && range.step > 0 &&
      always_equal(range.count, passes.length(*variable, range.axis))) {
    return value;
  }
  const Variable from = variable != nullptr ? passes.plain(*variable) : Variable();
  if (variable == nullptr || from.roles[range.axis] == 'c' || from.roles[range.axis] == 'n') {
    std::vector<int> entries(std::max(passes.fixed(range.count), 0));
    for (int i = 0; int& entry : entries)
      entry = passes.fixed(range.first + double(i++) * range.step);
    return picked(passes, variable != nullptr ? from : value, range.axis, std::move(entries));
  }
  graph::Pass pass = passes.pass_over(from.plane);
  const PassAxis axis(pass, from.roles[range.axis]);
  axis.length = range.count;
  if (range.step > 0) {
    axis.reading = {range.count, range.step, range.first};
  } else {  // The mirrored border before the first cell runs backwards.
    axis.window = {1, -range.step, 1, range.first * -1};
    pass.border = graph::Border::reflect;
  }
  return passes.with_plane(from, passes.add(std::move(pass)));
}

/// Where a slice starts or ends, on an axis of this length.
Extent slice_bound(PassWriter& passes, const Extent& given, const Extent& length, int step) {
  constexpr double endless = 1 << 30;
  const Extent lowest = step > 0 ? 0 : -1;
  const Extent highest = length + lowest;
  if (std::abs(passes.nominal(given)) >= endless)
    return passes.nominal(given) < 0 ? lowest : highest;
  // A size that is negative for some inputs, as in x[:-pad], counts from the end only for those.
  const Extent from_end = minimum(maximum(given * -1, 0), 1);
  const Extent place = passes.canonical(given + passes.canonical(from_end) * length);
  return passes.canonical(minimum(maximum(place, lowest), highest));
}

void lower_slice(const OnnxCall& call) {
  PassWriter& passes = call.passes;
  const std::vector<Extent> lengths = call.shape(0);
  const std::vector<Extent> starts = call.list("starts", 1);
  const std::vector<Extent> ends = call.list("ends", 2);
  std::vector<int> axes = call.axes(3, call.rank(0));
  std::vector<Extent> steps = call.list("steps", 4);
  for (int i = int(axes.size()); i < std::ssize(starts); ++i)
    axes.push_back(axis_number(i, call.rank(0)));
  steps.resize(starts.size(), 1);
  if (ends.size() != starts.size()) throw Error("it has not as many ends as starts");
  OnnxValue value = call.value(0);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const int step = passes.fixed(steps[i]);
    if (step == 0) throw Error("it has a step of 0");
    const Extent& length = lengths[axes[i]];
    // A constant start beyond an image leaves nothing of it, which is refused when it is run.
    const bool is_plain = !length.constant() && step > 0 && starts[i].constant() >= 0;
    const Extent first = is_plain ? starts[i] : slice_bound(passes, starts[i], length, step);
    const Extent count = ((slice_bound(passes, ends[i], length, step) - first) / step).ceil();
    value = sliced(passes, value, {axes[i], first, passes.canonical(count), step});
  }
  call.give(std::move(value));
}

void lower_split(const OnnxCall& call) {
  const int axis = axis_number(call.node.integer("axis", 0), call.rank(0));
  const Extent length = call.shape(0)[axis];
  const std::size_t parts = call.node.outputs.size();
  std::vector<Extent> counts = call.list("split", 1);
  if (counts.empty()) {
    counts.assign(parts, (length / double(parts)).ceil());
    counts.back() = length - counts[0] * double(parts - 1);
  }
  if (counts.size() != parts) throw Error("it has not as many sizes as outputs");
  const OnnxValue value = call.is_constant(0) ? call.value(0) : call.plain(0);
  const Extent total = std::accumulate(counts.begin(), counts.end(), Extent(0));
  const auto is_empty = [&](const Extent& count) { return call.passes.nominal(count) < 1; };
  if (std::ranges::any_of(counts, is_empty) || (length.constant() && total != length))
    throw Error("its sizes do not fit its input");
  Extent first = 0;
  for (std::size_t i = 0; i < parts; ++i) {
    call.give(sliced(call.passes, value, {axis, first, counts[i]}), i);
    first = call.passes.canonical(first + counts[i]);
  }
}

void lower_gather(const OnnxCall& call) {
  const bool of_columns = call.node.op == "ArrayFeatureExtractor";
  const int axis = axis_number(call.node.integer("axis", of_columns ? -1 : 0), call.rank(0));
  std::vector<int> entries;
  for (const Extent& entry : call.list("", 1)) entries.push_back(call.passes.fixed(entry));
  OnnxValue result = call.value(0);
  const auto* variable = std::get_if<Variable>(&result);
  if (variable == nullptr || !variable->axes[axis].empty() || entries != std::vector{0})
    result = picked(call.passes, result, axis, std::move(entries));
  if (of_columns || call.rank(1) == 1) return call.give(std::move(result));
  if (auto* constant = std::get_if<OnnxConstant>(&result)) {
    const std::vector<Index>& inner = call.constant(1).shape;
    constant->shape.insert(constant->shape.erase(constant->shape.begin() + axis), inner.begin(),
                           inner.end());
    return call.give(std::move(result));
  }
  if (call.rank(1) > 1) throw UnsupportedForm("with a table of indices");
  auto& entry = std::get<Variable>(result);
  entry.axes.erase(entry.axes.begin() + axis);
  if (!entry.roles.empty()) entry.roles.erase(axis, 1);
  call.give(std::move(result));
}

void concatenate_constants(const OnnxCall& call, const std::vector<std::size_t>& inputs, int axis) {
  std::vector<Index> shape = call.constant(inputs[0]).shape;
  Index total = 0;
  for (const std::size_t input : inputs) {
    const std::vector<Index>& own = call.constant(input).shape;
    if (own.size() == shape.size()) total += shape[axis] = own[axis];
    if (own != shape) throw Error("the shapes of its inputs do not fit");
  }
  shape[axis] = total;
  OnnxConstant result = constant_like(call.constant(inputs[0]), shape);
  const Index rows = element_count(std::span(shape).first(axis));
  for (Index row = 0; row < rows; ++row) {
    for (const std::size_t input : inputs) {
      const OnnxConstant& part = call.constant(input);
      for (Index i = 0; i < part.size() / rows; ++i)
        result.append(part, part.size() / rows * row + i);
    }
  }
  call.give(std::move(result));
}

/// Pads both planes with zeros to the size of the two together, and adds them.
int side_by_side(PassWriter& passes, int first, int second, char role) {
  const Extent own = passes.length(first, role);
  std::array padded{passes.pass_over(first), passes.pass_over(second)};
  for (graph::Pass& pass : padded) PassAxis(pass, role).length = own + passes.length(second, role);
  PassAxis(padded[1], role).window.start = own * -1;
  padded[1].steps = {{graph::Function::add, {}, passes.graph().whole(passes.add(padded[0]))}};
  return passes.add(padded[1]);
}

void lower_concat(const OnnxCall& call) {
  PassWriter& passes = call.passes;
  std::vector<std::size_t> inputs;
  for (std::size_t input = 0; input < call.node.inputs.size(); ++input) {
    if (call.has_input(input)) inputs.push_back(input);
  }
  if (inputs.size() < 2) return call.give(call.value(inputs.empty() ? 0 : inputs[0]));
  const int axis = axis_number(call.node.integer("axis", 1), call.rank(inputs[0]));
  if (call.is_constant(inputs[0])) return concatenate_constants(call, inputs, axis);

  Variable result = passes.plain_along(call.plain(inputs[0]), axis);
  const char role = result.roles[axis];
  if (role == 'n') throw UnsupportedForm("across rows");
  std::vector<PlaneChannel> channels;
  for (const std::size_t input : inputs) {
    const int plane = call.plain(input, result.roles).plane;
    if (role == 'c') {
      for (int c = 0; c < passes.graph().channels(plane); ++c) channels.push_back({plane, c});
    } else if (input != inputs[0]) {
      result.plane = side_by_side(passes, result.plane, plane, role);
    }
  }
  call.give(passes.with_plane(result, role == 'c' ? passes.select(channels) : result.plane));
}

}  // namespace

OnnxOperators slicing_operators() {
  return {{"ArrayFeatureExtractor", lower_gather},
          {"Concat", lower_concat},
          {"Gather", lower_gather},
          {"Slice", lower_slice},
          {"Split", lower_split}};
}

}  // namespace texelnet::io
