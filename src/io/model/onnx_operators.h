#pragma once

#include <span>
#include <variant>

#include "io/model/onnx_file.h"
#include "io/model/onnx_variables.h"

/// What each ONNX operator becomes: a constant, or passes.
namespace texelnet::io {

using OnnxValue = std::variant<OnnxConstant, Variable>;
using OnnxValues = std::map<std::string, OnnxValue>;

/// A node with the values of its inputs. Asking for one that is missing, or of the other kind,
/// throws.
class OnnxCall {
 public:
  OnnxCall(const OnnxNode& called, PassWriter& writer, OnnxFile& file, OnnxValues& values)
      : node(called), passes(writer), opset(file.opset), file_(file), values_(values) {}

  const OnnxNode& node;
  PassWriter& passes;
  const int opset;

  /// An optional input may be left out, or be empty.
  bool has_input(std::size_t input) const;
  bool is_constant(std::size_t input) const;
  int rank(std::size_t input) const;
  std::vector<graph::Extent> shape(std::size_t input) const;

  const OnnxConstant& constant(std::size_t input) const;

  /// A constant that does not depend on the size of the network's input either.
  const std::vector<double>& numbers(std::size_t input) const;

  Variable& variable(std::size_t input) const;

  /// Makes the variable plain for this node and for later ones.
  Variable plain(std::size_t input) const;
  Variable plain(std::size_t input, const std::string& roles) const;

  /// A list that older opsets give as an attribute, and newer ones as an input; empty if neither.
  std::vector<graph::Extent> list(const std::string& attribute, std::size_t input) const;

  /// The same for a list of axes, which come back counted from the front.
  std::vector<int> axes(std::size_t input, int rank) const;

  OnnxValue value(std::size_t input) const;
  void give(OnnxValue value, std::size_t output = 0) const;

 private:
  const std::string& name(std::size_t input) const;

  OnnxFile& file_;
  OnnxValues& values_;
};

/// Counted from the front. Throws if there is no such axis.
int axis_number(int axis, int rank);

using OnnxOperator = void (*)(const OnnxCall&);
using OnnxOperators = std::map<std::string_view, OnnxOperator>;

/// These take constants alone, and come first where an operator is also in another table.
OnnxOperators folding_operators();

OnnxOperators elementwise_operators();
OnnxOperators layout_operators();
OnnxOperators slicing_operators();
OnnxOperators convolution_operators();
OnnxOperators resampling_operators();

Index element_count(std::span<const Index> shape);

/// A constant with the same type and no elements yet. Throws if the shape is too large to fold.
OnnxConstant constant_like(const OnnxConstant& model, std::vector<Index> shape);

}  // namespace texelnet::io
