#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/strings.h"
#include "io/model/onnx_operators.h"

/// Operators that regroup or repeat values, of constants and of variables alike.
namespace texelnet::io {
namespace {

using graph::Extent;

void lower_shape(const OnnxCall& call) {
  const std::vector<Extent> lengths = call.shape(0);
  const int rank = call.rank(0);
  const auto place = [&](int axis) { return std::clamp(axis < 0 ? axis + rank : axis, 0, rank); };
  OnnxConstant result{.is_whole = true};
  for (int i = place(call.node.integer("start", 0)); i < place(call.node.integer("end", rank)); ++i)
    result.append(lengths[i]);
  result.shape = {result.size()};
  call.give(std::move(result));
}

void give_reshaped(const OnnxCall& call, const std::vector<Extent>& lengths) {
  if (lengths.size() > 16) throw UnsupportedForm("with so many axes");
  if (!call.is_constant(0)) return call.give(call.passes.reshaped(call.variable(0), lengths));
  OnnxConstant result = call.constant(0);
  double open_length = double(result.size());
  for (const Extent& length : lengths) open_length /= length == -1 ? 1 : call.passes.fixed(length);
  result.shape.clear();
  double size = 1;
  for (const Extent& length : lengths) {
    result.shape.push_back(length == -1 ? small_integer(open_length) : call.passes.fixed(length));
    size *= double(std::max<Index>(result.shape.back(), 0));
  }
  if (size != double(result.size()) || (size == 0 && result.shape != std::vector<Index>{0}))
    throw Error("the shape does not fit its input");
  call.give(std::move(result));
}

void lower_reshape(const OnnxCall& call) {
  const std::vector<Extent> old = call.shape(0);
  std::vector<Extent> lengths = call.list("shape", 1);
  for (std::size_t i = 0; i < std::min(lengths.size(), old.size()); ++i) {
    if (lengths[i] == 0) lengths[i] = old[i];
  }
  give_reshaped(call, lengths);
}

void lower_flatten(const OnnxCall& call) {
  const std::vector<Extent> old = call.shape(0);
  const int given = call.node.integer("axis", 1);
  const int axis = given == call.rank(0) ? given : axis_number(given, call.rank(0));
  give_reshaped(
      call, {std::accumulate(old.begin(), old.begin() + axis, Extent(1), std::multiplies()), -1});
}

/// Axis i of the result is the input's axis `order[i]`, or a new one of length 1 for -1.
void give_permuted(const OnnxCall& call, const std::vector<int>& order) {
  if (order.size() > 16) throw UnsupportedForm("with so many axes");
  if (!call.is_constant(0)) {
    const Variable& from = call.variable(0);
    const bool keeps_roles = !from.roles.empty() && std::ranges::count(order, -1) == 0;
    Variable result{from.plane};
    for (const int axis : order) {
      result.axes.push_back(axis < 0 ? std::vector<Digit>() : from.axes[axis]);
      if (keeps_roles) result.roles += from.roles[axis];
    }
    return call.give(std::move(result));
  }
  const OnnxConstant& from = call.constant(0);
  OnnxConstant result{.is_whole = from.is_whole};
  std::vector<Index> strides;
  for (const int axis : order) {
    result.shape.push_back(axis < 0 ? 1 : from.shape[axis]);
    strides.push_back(element_count(std::span(from.shape).subspan(axis + 1)));
  }
  for (Index i = 0; i < from.size(); ++i) {
    Index place = 0;
    Index rest = i;
    for (std::size_t axis = order.size(); axis-- > 0; rest /= result.shape[axis])
      place += rest % result.shape[axis] * strides[axis];
    result.append(from, place);
  }
  call.give(std::move(result));
}

void lower_transpose(const OnnxCall& call) {
  std::vector<int> reversed(call.rank(0));
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const std::vector<int> order =
      call.node.has("perm") ? call.node.integers("perm", reversed.size(), 0) : reversed;
  if (!std::ranges::is_permutation(order, reversed)) throw Error("its perm is no permutation");
  give_permuted(call, order);
}

void lower_squeeze(const OnnxCall& call) {
  const std::vector<Extent> lengths = call.shape(0);
  const std::vector<int> named = call.axes(1, call.rank(0));
  std::vector<int> order;
  for (int axis = 0; axis < call.rank(0); ++axis) {
    const bool is_named = std::ranges::count(named, axis) > 0;
    if (is_named && lengths[axis] != 1) throw UnsupportedForm("on an axis that is longer than 1");
    if (named.empty() ? lengths[axis] != 1 : !is_named) order.push_back(axis);
  }
  give_permuted(call, order);
}

void lower_unsqueeze(const OnnxCall& call) {
  std::vector<int> order(call.rank(0) + call.list("axes", 1).size());
  for (const int axis : call.axes(1, int(order.size()))) order[axis] = -1;
  for (int next = 0; int& axis : order) axis = axis < 0 ? -1 : next++;
  give_permuted(call, order);
}

/// Makes an axis of length 1 longer.
Variable repeated(PassWriter& passes, Variable variable, int axis, const Extent& count) {
  if (!variable.axes[axis].empty()) throw UnsupportedForm("on an axis that is longer than 1");
  // Keras enlarges an image by repeating it along a new axis, which a Reshape then merges.
  const bool follows_side = variable.rank() > 4 && axis > 0 &&
                            variable.axes[axis - 1].size() == 1 &&
                            variable.axes[axis - 1][0].size == 0;
  if (!follows_side) variable = passes.plain(variable);
  const char role = follows_side ? variable.axes[axis - 1][0].source : variable.roles[axis];
  if (role == 'n') throw UnsupportedForm("across rows");
  if (role == 'c')
    return passes.with_plane(variable, passes.repeat(variable.plane, passes.fixed(count)));
  graph::Pass pass = passes.pass_over(variable.plane);
  const PassAxis side(pass, role);
  side.length = side.length * count;
  side.reading = {side.length, follows_side ? 1.0 : 0.0, 0, follows_side ? count : Extent(1)};
  variable.plane = passes.add(std::move(pass));
  if (!follows_side) return passes.with_plane(variable, variable.plane);
  const int times = passes.fixed(count);
  for (std::vector<Digit>& digits : variable.axes) {
    for (Digit& digit : digits) digit.stride *= digit.source == role ? times : 1;
  }
  variable.axes[axis] = {{role, 1, times}};
  variable.roles.clear();
  return variable;
}

/// Expand and Tile.
void lower_repeat(const OnnxCall& call) {
  const std::vector<Extent> counts = call.list("", 1);
  if (std::ssize(counts) != call.rank(0)) throw UnsupportedForm("where it adds axes");
  Variable result = call.variable(0);
  for (int axis = 0; axis < result.rank(); ++axis) {
    const bool is_long_already = call.node.op == "Expand" && !result.axes[axis].empty();
    if (call.passes.nominal(counts[axis]) != 1 && !is_long_already)
      result = repeated(call.passes, result, axis, counts[axis]);
  }
  call.give(std::move(result));
}

int block_size(const OnnxCall& call) {
  const int block = call.node.integer("blocksize", 0);
  if (block < 1 || block > 64) throw UnsupportedForm("with blocks of " + std::to_string(block));
  return block;
}

void lower_depth_to_space(const OnnxCall& call) {
  Variable result = call.plain(0, "nchw");
  const Index block = block_size(call);
  const Index channels = call.passes.graph().channels(result.plane) / (block * block);
  const std::string mode = call.node.text("mode", "DCR");
  if (mode != "DCR" && mode != "CRD") throw UnsupportedForm("with the mode " + excerpt(mode));
  if (channels * block * block != call.passes.graph().channels(result.plane))
    throw Error("its channels do not fill its blocks");
  const Index unit = mode == "DCR" ? channels : 1;
  result.axes[1] = {{'c', mode == "DCR" ? 1 : block * block, channels}};
  result.axes[2].push_back({'c', unit * block, block});
  result.axes[3].push_back({'c', unit, block});
  result.roles.clear();
  call.give(call.passes.plain(result, "nchw"));
}

void lower_space_to_depth(const OnnxCall& call) {
  Variable result = call.plain(0, "nchw");
  const Index block = block_size(call);
  result.axes[1].insert(result.axes[1].begin(), {{'h', 1, block}, {'w', 1, block}});
  result.axes[2] = {{'h', block}};
  result.axes[3] = {{'w', block}};
  result.roles.clear();
  call.give(call.passes.plain(result, "nchw"));
}

}  // namespace

OnnxOperators layout_operators() {
  return {{"DepthToSpace", lower_depth_to_space},
          {"Expand", lower_repeat},
          {"Flatten", lower_flatten},
          {"Reshape", lower_reshape},
          {"Shape", lower_shape},
          {"SpaceToDepth", lower_space_to_depth},
          {"Squeeze", lower_squeeze},
          {"Tile", lower_repeat},
          {"Transpose", lower_transpose},
          {"Unsqueeze", lower_unsqueeze}};
}

}  // namespace texelnet::io
