#include "io/model/onnx_operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/strings.h"

namespace texelnet::io {

const std::string& OnnxCall::name(std::size_t input) const {
  if (input >= node.inputs.size() || node.inputs[input].empty()) throw Error("it lacks an input");
  const std::string& given = node.inputs[input];
  if (!values_.contains(given) && file_.constant(given) == nullptr)
    throw Error(fmt::format("nothing before it gives {}", excerpt(given)));
  return given;
}

bool OnnxCall::has_input(std::size_t input) const {
  return input < node.inputs.size() && !node.inputs[input].empty() &&
         (!is_constant(input) || constant(input).size() > 0);
}

bool OnnxCall::is_constant(std::size_t input) const {
  const auto found = values_.find(name(input));
  return found == values_.end() || std::holds_alternative<OnnxConstant>(found->second);
}

int OnnxCall::rank(std::size_t input) const {
  return is_constant(input) ? int(constant(input).shape.size()) : variable(input).rank();
}

std::vector<graph::Extent> OnnxCall::shape(std::size_t input) const {
  std::vector<graph::Extent> lengths(rank(input));
  for (int axis = 0; axis < rank(input); ++axis) {
    lengths[axis] = is_constant(input) ? double(constant(input).shape[axis])
                                       : passes.length(variable(input), axis);
  }
  return lengths;
}

const OnnxConstant& OnnxCall::constant(std::size_t input) const {
  if (!is_constant(input))
    throw UnsupportedForm(fmt::format("where {} is not a constant", excerpt(name(input))));
  const auto found = values_.find(name(input));
  return found == values_.end() ? *file_.constant(name(input))
                                : std::get<OnnxConstant>(found->second);
}

const std::vector<double>& OnnxCall::numbers(std::size_t input) const {
  const OnnxConstant& given = constant(input);
  if (!given.extents.empty()) {
    throw UnsupportedForm(
        fmt::format("where {} depends on the input's size", excerpt(name(input))));
  }
  if (given.numbers.empty()) throw Error(fmt::format("{} is empty", excerpt(name(input))));
  return given.numbers;
}

Variable& OnnxCall::variable(std::size_t input) const {
  if (is_constant(input)) throw UnsupportedForm("on the constant " + excerpt(name(input)));
  return std::get<Variable>(values_.at(name(input)));
}

Variable OnnxCall::plain(std::size_t input) const {
  return variable(input) = passes.plain(variable(input));
}

Variable OnnxCall::plain(std::size_t input, const std::string& roles) const {
  return variable(input) = passes.plain(variable(input), roles);
}

std::vector<graph::Extent> OnnxCall::list(const std::string& attribute, std::size_t input) const {
  const std::vector<double> given = node.reals(attribute, {});
  std::vector<graph::Extent> all(given.begin(), given.end());
  if (node.has(attribute) || !has_input(input)) return all;
  for (Index i = 0; i < constant(input).size(); ++i) all.push_back(constant(input).at(i));
  return all;
}

std::vector<int> OnnxCall::axes(std::size_t input, int rank) const {
  std::vector<int> all;
  for (const graph::Extent& given : list("axes", input)) {
    const int axis = axis_number(passes.fixed(given), rank);
    if (std::ranges::count(all, axis) > 0) throw Error("it names an axis twice");
    all.push_back(axis);
  }
  return all;
}

OnnxValue OnnxCall::value(std::size_t input) const {
  if (is_constant(input)) return constant(input);
  return variable(input);
}

void OnnxCall::give(OnnxValue value, std::size_t output) const {
  values_[node.outputs.at(output)] = std::move(value);
}

int axis_number(int axis, int rank) {
  if (axis < -rank || axis >= rank)
    throw Error(fmt::format("a tensor of {} axes has no axis {}", rank, axis));
  return axis < 0 ? axis + rank : axis;
}

Index element_count(std::span<const Index> shape) {
  return std::reduce(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

OnnxConstant constant_like(const OnnxConstant& model, std::vector<Index> shape) {
  double size = 1;
  for (const Index length : shape)
    size *= length < 0 ? HUGE_VAL : double(std::max<Index>(length, 1));
  if (size > std::max(double(1 << 22), double(model.size())) || shape.size() > 16)
    throw UnsupportedForm("with so large a constant");
  return {std::move(shape), model.is_whole};
}

}  // namespace texelnet::io
