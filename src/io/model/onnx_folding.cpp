#include <cmath>
#include <numeric>

#include "io/model/onnx_operators.h"

/// Arithmetic on constants, which include the input's size.
namespace texelnet::io {
namespace {

using graph::Extent;

std::vector<Index> broadcast_shape(std::vector<Index> a, std::vector<Index> b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (auto own = a.rbegin(), other = b.rbegin(); other != b.rend(); ++own, ++other) {
    if (*own == 1) *own = *other;
    if (*other != 1 && *other != *own) throw Error("the shapes of its inputs do not fit");
  }
  return a;
}

/// Element `i` of the constant once it is broadcast to `shape`.
Extent broadcast_element(const OnnxConstant& from, const std::vector<Index>& shape, Index i) {
  Index place = 0;
  Index stride = 1;
  for (auto own = from.shape.rbegin(), all = shape.rbegin(); own != from.shape.rend();
       ++own, ++all) {
    place += i % *all % *own * stride;
    stride *= *own;
    i /= *all;
  }
  return from.at(place);
}

using Operands = const std::vector<Extent>&;

/// Applies `function` to the elements of the first `count` inputs. The last one gives the type.
void fold_elements(const OnnxCall& call, std::size_t count, Extent (*function)(Operands)) {
  const OnnxConstant* largest = &call.constant(0);
  std::vector<Index> shape;
  std::vector<const OnnxConstant*> inputs;
  for (std::size_t k = 0; k < count; ++k) {
    inputs.push_back(&call.constant(k));
    shape = broadcast_shape(shape, inputs[k]->shape);
    if (inputs[k]->size() > largest->size()) largest = inputs[k];
  }
  OnnxConstant result = constant_like(*largest, shape);
  result.is_whole = inputs.back()->is_whole;
  std::vector<Extent> operands(count);
  for (Index i = 0; i < element_count(shape); ++i) {
    for (std::size_t k = 0; k < count; ++k) operands[k] = broadcast_element(*inputs[k], shape, i);
    result.append(call.passes.canonical(function(operands)));
  }
  call.give(std::move(result));
}

template <std::size_t Count, Extent (*Function)(Operands)>
void folded(const OnnxCall& call) {
  fold_elements(call, Count == 0 ? call.node.inputs.size() : Count, Function);
}

double number_of(const Extent& extent) {
  if (!extent.constant()) throw UnsupportedForm("on the size of the input");
  return *extent.constant();
}

Extent truncated(const Extent& x) {
  return never_negative(x) ? x.floor() : maximum(x, 0).floor() + minimum(x, 0).ceil();
}

/// 1 or 0.
Extent is_positive(const Extent& x) { return minimum(maximum(x, 0).ceil(), 1); }

Extent negation(Operands x) { return x[0] * -1; }
Extent magnitude(Operands x) { return maximum(x[0], x[0] * -1); }
Extent rounded_down(Operands x) { return x[0].floor(); }
Extent rounded_up(Operands x) { return x[0].ceil(); }
Extent rounded_to_zero(Operands x) { return truncated(x[0]); }
Extent reciprocal(Operands x) { return 1 / x[0]; }
Extent square_root(Operands x) { return std::sqrt(number_of(x[0])); }
Extent exponential(Operands x) { return std::exp(number_of(x[0])); }
Extent logical_not(Operands x) { return 1 - x[0]; }
Extent is_nonzero(Operands x) { return is_positive(magnitude(x)); }
Extent sum_of(Operands x) { return std::accumulate(x.begin(), x.end(), Extent(0)); }
Extent difference(Operands x) { return x[0] - x[1]; }
Extent product_of(Operands x) {
  return std::accumulate(x.begin(), x.end(), Extent(1), std::multiplies());
}
Extent quotient(Operands x) { return x[0] / x[1]; }
Extent whole_quotient(Operands x) { return truncated(x[0] / x[1]); }
Extent modulus(Operands x) { return Extent::combine(Extent::Symbol::remainder, x[0], x[1]); }
Extent signed_modulus(Operands x) { return x[0] - whole_quotient(x) * x[1]; }
Extent raised(Operands x) { return std::pow(number_of(x[0]), number_of(x[1])); }
Extent least_of(Operands x) {
  return std::accumulate(x.begin() + 1, x.end(), x[0], graph::minimum);
}
Extent greatest_of(Operands x) {
  return std::accumulate(x.begin() + 1, x.end(), x[0], graph::maximum);
}
Extent is_less(Operands x) { return is_positive(x[1] - x[0]); }
Extent is_greater(Operands x) { return is_positive(x[0] - x[1]); }
Extent is_equal(Operands x) { return 1 - is_less(x) - is_greater(x); }

Extent chosen(Operands x) {
  if (x[0].constant()) return x[0] == 0 ? x[2] : x[1];
  return x[0] * (x[1] - x[2]) + x[2];
}

void fold_div(const OnnxCall& call) {
  fold_elements(call, 2, call.constant(0).is_whole ? whole_quotient : quotient);
}

void fold_mod(const OnnxCall& call) {
  fold_elements(call, 2, call.node.integer("fmod", 0) != 0 ? signed_modulus : modulus);
}

void fold_cast(const OnnxCall& call) {
  const int type = call.node.integer("to", 0);
  if (type == onnx_bool) return fold_elements(call, 1, is_nonzero);
  OnnxConstant result = call.constant(0);
  result.is_whole = !is_real_type(type);
  if (result.is_whole && !call.constant(0).is_whole) {
    result = constant_like(result, result.shape);
    for (Index i = 0; i < call.constant(0).size(); ++i)
      result.append(call.passes.canonical(rounded_to_zero({call.constant(0).at(i)})));
  }
  call.give(std::move(result));
}

std::vector<Index> given_shape(const OnnxCall& call, std::size_t input) {
  std::vector<Index> shape;
  for (const Extent& length : call.list("shape", input)) shape.push_back(call.passes.fixed(length));
  return shape;
}

void fold_constant_of_shape(const OnnxCall& call) {
  OnnxConstant result = constant_like({}, given_shape(call, 0));
  result.is_whole = call.node.text("value", "") == "whole";
  result.numbers.assign(element_count(result.shape), call.node.real("value", 0));
  call.give(std::move(result));
}

void fold_expand(const OnnxCall& call) {
  const OnnxConstant& from = call.constant(0);
  OnnxConstant result = constant_like(from, broadcast_shape(from.shape, given_shape(call, 1)));
  for (Index i = 0; i < element_count(result.shape); ++i)
    result.append(broadcast_element(from, result.shape, i));
  call.give(std::move(result));
}

void fold_range(const OnnxCall& call) {
  const double first = call.numbers(0)[0];
  const double step = call.numbers(2)[0];
  const int count = small_integer(std::max(std::ceil((call.numbers(1)[0] - first) / step), 0.0));
  OnnxConstant result = constant_like(call.constant(0), {count});
  for (int i = 0; i < count; ++i) result.numbers.push_back(first + i * step);
  call.give(std::move(result));
}

void fold_reduce_prod(const OnnxCall& call) {
  if (call.rank(0) != 1) throw UnsupportedForm("on anything but a list");
  OnnxConstant result = constant_like(call.constant(0), {});
  if (call.node.integer("keepdims", 1) != 0) result.shape = {1};
  result.append(call.passes.canonical(product_of(call.list("", 0))));
  call.give(std::move(result));
}

}  // namespace

OnnxOperators folding_operators() {
  return {{"Abs", folded<1, magnitude>},
          {"Add", folded<2, sum_of>},
          {"And", folded<2, least_of>},
          {"Cast", fold_cast},
          {"Ceil", folded<1, rounded_up>},
          {"ConstantOfShape", fold_constant_of_shape},
          {"Div", fold_div},
          {"Equal", folded<2, is_equal>},
          {"Exp", folded<1, exponential>},
          {"Expand", fold_expand},
          {"Floor", folded<1, rounded_down>},
          {"Greater", folded<2, is_greater>},
          {"Less", folded<2, is_less>},
          {"Max", folded<0, greatest_of>},
          {"Min", folded<0, least_of>},
          {"Mod", fold_mod},
          {"Mul", folded<2, product_of>},
          {"Neg", folded<1, negation>},
          {"Not", folded<1, logical_not>},
          {"Or", folded<2, greatest_of>},
          {"Pow", folded<2, raised>},
          {"Range", fold_range},
          {"Reciprocal", folded<1, reciprocal>},
          {"ReduceProd", fold_reduce_prod},
          {"Sqrt", folded<1, square_root>},
          {"Sub", folded<2, difference>},
          {"Sum", folded<0, sum_of>},
          {"Where", folded<3, chosen>}};
}

}  // namespace texelnet::io
