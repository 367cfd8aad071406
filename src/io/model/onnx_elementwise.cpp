#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/strings.h"
#include "io/model/onnx_operators.h"

/// Activations, arithmetic with broadcasting, and normalisation by stored figures.
namespace texelnet::io {
namespace {

using graph::Function;
using Doubles = std::vector<double>;

template <class Map>
Doubles mapped(Doubles values, Map map) {
  std::ranges::transform(values, values.begin(), map);
  return values;
}

/// Gives the first input's axes, with another plane of the same size.
void give_plane(const OnnxCall& call, int plane) {
  Variable result = call.variable(0);
  result.plane = plane;
  call.give(std::move(result));
}

void give_applied(const OnnxCall& call, Function function, const Doubles& constants = {}) {
  give_plane(call, call.passes.apply(call.variable(0).plane, function, constants));
}

template <Function Applied>
void unary(const OnnxCall& call) {
  give_applied(call, Applied);
}

Variable with_rank(Variable variable, int rank) {
  const int missing = std::max(rank - variable.rank(), 0);
  if (std::ssize(variable.roles) == variable.rank()) variable.roles.insert(0, missing, 'n');
  variable.axes.insert(variable.axes.begin(), missing, {});
  return variable;
}

/// The constant's value for each channel of the variable, which is made to fit it.
Doubles per_channel(const OnnxCall& call, Variable& variable, std::size_t input) {
  PassWriter& passes = call.passes;
  const Doubles& numbers = call.numbers(input);
  std::vector<Index> shape = call.constant(input).shape;
  variable = with_rank(variable, int(shape.size()));
  if (numbers.size() == 1) return numbers;
  shape.insert(shape.begin(), variable.rank() - shape.size(), 1);
  for (int axis = 0; axis < variable.rank(); ++axis) {
    const auto fits = [&] {
      return passes.length(variable, axis) == double(shape[axis]) &&
             std::ranges::count(variable.axes[axis], 'c', &Digit::source) ==
                 std::ssize(variable.axes[axis]);
    };
    if (shape[axis] == 1 || fits()) continue;
    variable = passes.plain_along(variable, axis);
    if (variable.roles[axis] == 'c' && variable.axes[axis].empty())
      variable = passes.with_plane(variable, passes.repeat(variable.plane, shape[axis]));
    if (variable.roles[axis] != 'c' || std::ssize(numbers) != shape[axis])
      throw UnsupportedForm("with a constant that differs from row to row, or from cell to cell");
    if (!fits()) throw Error("the shapes of its inputs do not fit");
  }
  Doubles values(passes.graph().channels(variable.plane));
  for (Index c = 0; c < std::ssize(values); ++c) {
    Index place = 0;
    for (int axis = 0; axis < variable.rank(); ++axis) {
      if (shape[axis] == 1) continue;
      for (const Digit& digit : variable.axes[axis])
        place = place * digit.size + c / digit.stride % digit.size;
    }
    values[c] = numbers[place];
  }
  return values;
}

Variable with_constant(const OnnxCall& call, Function function, Variable variable,
                       std::size_t input, bool constant_first) {
  PassWriter& passes = call.passes;
  const Doubles other = per_channel(call, variable, input);
  int& plane = variable.plane;
  if (function == Function::add) {
    plane = passes.scale(plane, {{1}, other});
  } else if (function == Function::multiply) {
    plane = passes.scale(plane, {other, {0}});
  } else if (function == Function::subtract) {
    plane = passes.scale(
        plane, constant_first ? Scaling{{-1}, other} : Scaling{{1}, mapped(other, std::negate())});
  } else if (function == Function::divide) {
    plane = constant_first
                ? passes.apply(plane, Function::divide_into, other)
                : passes.scale(plane, {mapped(other, [](double y) { return 1 / y; }), {0}});
  } else if (function == Function::power && constant_first) {
    if (!(std::ranges::min(other) > 0)) throw UnsupportedForm("with a base that is not positive");
    plane = passes.scale(plane, {mapped(other, [](double y) { return std::log(y); }), {0}});
    plane = passes.apply(plane, Function::exp);
  } else if (function == Function::leaky_relu && constant_first) {
    throw UnsupportedForm("on a constant");
  } else {
    plane = passes.apply(plane, function, mapped(other, [](double y) {
                           return std::clamp<double>(y, -FLT_MAX, FLT_MAX);
                         }));
  }
  return variable;
}

/// Reads a plane at the size of a pass, and repeats it along an axis on which it has one cell.
graph::Input broadcast(const PassWriter& passes, int plane, const graph::Pass& pass) {
  graph::Input input = passes.graph().whole(plane);
  for (const auto& [axis, length] :
       {std::pair{&input.x, pass.width}, std::pair{&input.y, pass.height}}) {
    // The product refuses an input of any other size than the declared one that gave one cell.
    if (passes.nominal(axis->length) == 1 && passes.nominal(length) != 1)
      *axis = {length * axis->length, 0};
  }
  return input;
}

Variable with_variable(PassWriter& passes, Function function, Variable a, Variable b) {
  a = with_rank(a, b.rank());
  b = with_rank(b, a.rank());
  Variable result = a;
  if (a.axes != b.axes) {
    a = passes.plain(a);
    b = passes.plain(b);
    result = a;
    for (int axis = 0; axis < a.rank(); ++axis) {
      if (b.axes[axis].empty() || a.axes[axis] == b.axes[axis]) continue;
      const char role = b.roles[axis];
      const std::size_t own = result.roles.find(role);
      if (!a.axes[axis].empty() || role == 'n' ||
          (own != std::string::npos && !a.axes[own].empty())) {
        throw UnsupportedForm("on tensors whose axes do not match");
      }
      if (own != std::string::npos) result.roles[own] = result.roles[axis];
      result.roles[axis] = role;
    }
  }
  const graph::Graph& graph = passes.graph();
  const bool is_narrower = graph.channels(a.plane) < graph.channels(b.plane);
  if (is_narrower && (function == Function::add || function == Function::multiply)) {
    std::swap(a, b);
  } else if (is_narrower) {
    a.plane = passes.repeat(a.plane, graph.channels(b.plane));
  }
  graph::Pass pass = passes.pass_over(a.plane);
  if (passes.nominal(pass.width) == 1) pass.width = graph.width(b.plane);
  if (passes.nominal(pass.height) == 1) pass.height = graph.height(b.plane);
  pass.inputs = {broadcast(passes, a.plane, pass)};
  pass.steps = {{function, {}, broadcast(passes, b.plane, pass)}};
  result.plane = passes.add(std::move(pass));
  return result.roles.empty() ? result : passes.with_plane(result, result.plane);
}

/// Sum, Min and Max take any number of inputs, and the others two.
template <Function Applied>
void binary(const OnnxCall& call) {
  if (call.node.has("broadcast") && call.node.has("axis"))
    throw UnsupportedForm("with the broadcasting of opset 6");
  std::size_t first = 0;
  while (call.is_constant(first)) ++first;
  Variable result = call.variable(first);
  for (std::size_t input = 0; input < call.node.inputs.size(); ++input) {
    if (input == first) continue;
    result = call.is_constant(input)
                 ? with_constant(call, Applied, result, input, input < first)
                 : with_variable(call.passes, Applied, result, call.variable(input));
  }
  call.give(std::move(result));
}

void lower_prelu(const OnnxCall& call) {
  // Up to opset 6, a list of slopes belongs to the channels whatever follows them.
  if (call.opset >= 7 || call.rank(1) != 1) return binary<Function::leaky_relu>(call);
  call.variable(0) = call.passes.plain_along(call.variable(0), axis_number(1, call.rank(0)));
  give_applied(call, Function::leaky_relu, call.numbers(1));
}

void lower_clip(const OnnxCall& call) {
  int plane = call.variable(0).plane;
  for (const auto& [key, input, function] :
       {std::tuple{"min", 1, Function::max}, std::tuple{"max", 2, Function::min}}) {
    const double open = function == Function::max ? -FLT_MAX : FLT_MAX;
    const double bound = call.has_input(input) ? call.numbers(input)[0] : call.node.real(key, open);
    if (!(bound / open >= 1)) plane = call.passes.apply(plane, function, {bound});
  }
  give_plane(call, plane);
}

void lower_hard_sigmoid(const OnnxCall& call) {
  const Scaling line{{call.node.real("alpha", 0.2)}, {call.node.real("beta", 0.5)}};
  const int plane = call.passes.scale(call.variable(0).plane, line);
  give_plane(call, call.passes.apply(call.passes.apply(plane, Function::relu), Function::min, {1}));
}

void lower_gelu(const OnnxCall& call) {
  const std::string form = call.node.text("approximate", "none");
  if (form != "none" && form != "tanh") throw UnsupportedForm("with the form " + excerpt(form));
  give_applied(call, form == "tanh" ? Function::gelu_tanh : Function::gelu);
}

void lower_swish(const OnnxCall& call) {
  const double alpha = call.node.real("alpha", 1);
  const int plane = call.passes.scale(call.variable(0).plane, {{alpha}, {0}});
  give_plane(call, call.passes.scale(call.passes.apply(plane, Function::silu), {{1 / alpha}, {0}}));
}

/// Makes this axis of the first input its channels.
int channels_along(const OnnxCall& call, int axis) {
  Variable& variable = call.variable(0);
  axis = axis_number(axis, variable.rank());
  variable = call.passes.plain_along(variable, axis);
  if (variable.roles[axis] == 'c') return variable.plane;
  throw UnsupportedForm(variable.roles[axis] == 'n' ? "across rows" : "across an image");
}

template <graph::Operation Applied>
void lower_softmax(const OnnxCall& call) {
  const int rank = call.rank(0);
  int axis = axis_number(call.node.integer("axis", call.opset < 13 && rank > 1 ? 1 : -1), rank);
  // Up to opset 12, it covers all axes from this one on.
  for (int later = axis + 1; call.opset < 13 && later < rank; ++later) {
    if (call.variable(0).axes[later].empty()) continue;
    if (axis == 0 || !call.variable(0).axes[axis].empty())
      throw UnsupportedForm("across rows or cells");
    axis = later;
  }
  give_plane(call, call.passes.add(call.passes.pass_over(channels_along(call, axis), Applied)));
}

void lower_batch_normalization(const OnnxCall& call) {
  if (call.node.integer("training_mode", 0) != 0) throw UnsupportedForm("in training mode");
  const double epsilon = call.node.real("epsilon", 1e-5);
  const auto inverse_deviation = [&](double variance) { return 1 / std::sqrt(variance + epsilon); };
  int plane = channels_along(call, 1);
  plane = call.passes.scale(plane, {{1}, mapped(call.numbers(3), std::negate())});
  plane = call.passes.scale(plane, {mapped(call.numbers(4), inverse_deviation), {0}});
  give_plane(call, call.passes.scale(plane, {call.numbers(1), call.numbers(2)}));
}

void lower_scaler(const OnnxCall& call) {
  const Doubles offsets = mapped(call.node.reals("offset", {0}), std::negate());
  const int plane = call.passes.scale(channels_along(call, -1), {{1}, offsets});
  give_plane(call, call.passes.scale(plane, {call.node.reals("scale", {1}), {0}}));
}

void lower_imputer(const OnnxCall& call) {
  if (!std::isnan(call.node.real("replaced_value_float", 0)))
    throw UnsupportedForm("with another missing value than NaN");
  // Picking columns multiplies the others by zero, which would spread their NaN.
  const int plane = channels_along(call, -1);
  for (int earlier = plane; earlier > 0;
       earlier = call.passes.graph().passes()[earlier - 1].inputs[0].plane) {
    if (call.passes.is_selection(earlier)) throw UnsupportedForm("on some of the columns");
  }
  give_applied(call, Function::fill_missing, call.node.reals("imputed_value_floats", {}));
}

void pass_on(const OnnxCall& call) { call.give(call.value(0)); }

void lower_cast(const OnnxCall& call) {
  if (!is_real_type(call.node.integer("to", 0)))
    throw UnsupportedForm("to a type that is no float");
  pass_on(call);
}

void lower_cast_like(const OnnxCall& call) {
  OnnxValue value = call.value(0);
  const bool to_whole = call.is_constant(1) && call.constant(1).is_whole;
  if (to_whole && !(call.is_constant(0) && call.constant(0).is_whole))
    throw UnsupportedForm("to a type that is no float");
  if (auto* constant = std::get_if<OnnxConstant>(&value)) constant->is_whole = to_whole;
  call.give(std::move(value));
}

}  // namespace

OnnxOperators elementwise_operators() {
  using Call = const OnnxCall&;
  return {
      {"Abs", unary<Function::abs>},
      {"Add", binary<Function::add>},
      {"BatchNormalization", lower_batch_normalization},
      {"Cast", lower_cast},
      {"CastLike", lower_cast_like},
      {"Clip", lower_clip},
      {"Div", binary<Function::divide>},
      {"Dropout", pass_on},
      {"Elu", [](Call call) { give_applied(call, Function::elu, {call.node.real("alpha", 1)}); }},
      {"Erf", unary<Function::erf>},
      {"Exp", unary<Function::exp>},
      {"Gelu", lower_gelu},
      {"HardSigmoid", lower_hard_sigmoid},
      {"HardSwish", unary<Function::hard_swish>},
      {"Identity", pass_on},
      {"Imputer", lower_imputer},
      {"LeakyRelu",
       [](Call call) {
         give_applied(call, Function::leaky_relu, {call.node.real("alpha", 0.01)});
       }},
      {"Log", unary<Function::log>},
      {"LogSoftmax", lower_softmax<graph::Operation::log_softmax>},
      {"Max", binary<Function::max>},
      {"Min", binary<Function::min>},
      {"Mul", binary<Function::multiply>},
      {"Neg",
       [](Call call) {
         give_plane(call, call.passes.scale(call.variable(0).plane, {{-1}, {0}}));
       }},
      {"Pow", binary<Function::power>},
      {"PRelu", lower_prelu},
      {"Reciprocal", [](Call call) { give_applied(call, Function::divide_into, {1}); }},
      {"Relu", unary<Function::relu>},
      {"Scaler", lower_scaler},
      {"Sigmoid", unary<Function::sigmoid>},
      {"Sin", unary<Function::sin>},
      {"Softmax", lower_softmax<graph::Operation::softmax>},
      {"Softplus", unary<Function::softplus>},
      {"Sqrt", [](Call call) { give_applied(call, Function::power, {0.5}); }},
      {"Sub", binary<Function::subtract>},
      {"Sum", binary<Function::add>},
      {"Swish", lower_swish},
      {"Tanh", unary<Function::tanh>},
      {"ZipMap", pass_on}};
}

}  // namespace texelnet::io
