#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/error.h"
#include "core/strings.h"
#include "io/model/onnx.h"
#include "io/model/onnx_constants.h"
#include "mlp/network_builder.h"

namespace texelnet::io {
namespace {

using mlp::Activation;
using Node = onnx::NodeProto;
using Doubles = std::vector<double>;

double real(const Node& node, std::string_view name, double otherwise) {
  return attribute(node, name) != nullptr ? attribute(node, name)->f() : otherwise;
}

std::int64_t integer(const Node& node, std::string_view name, std::int64_t otherwise) {
  return attribute(node, name) != nullptr ? attribute(node, name)->i() : otherwise;
}

Doubles reals(const Node& node, std::string_view name, double otherwise) {
  const onnx::AttributeProto* found = attribute(node, name);
  return found != nullptr ? Doubles(found->floats().begin(), found->floats().end())
                          : Doubles{otherwise};
}

template <class Function>
Doubles mapped(Doubles values, Function function) {
  std::ranges::transform(values, values.begin(), function);
  return values;
}

const std::string& input(const Node& node, int index) {
  if (index >= node.input_size())
    throw Error(fmt::format("a {} node lacks an input", excerpt(node.op_type())));
  return node.input(index);
}

Error unsupported(const Node& node, std::string_view how = "") {
  return Error{fmt::format("the operator {} is not supported{}", excerpt(node.op_type()), how)};
}

/// The nodes that a value depends on, in the graph's order.
std::vector<const Node*> ancestry(const onnx::GraphProto& graph, const std::string& value) {
  std::set<std::string> needed{value};
  std::vector<const Node*> nodes;
  for (auto node = graph.node().rbegin(); node != graph.node().rend(); ++node) {
    if (node->output_size() == 0 || !needed.contains(node->output(0))) continue;
    needed.insert(node->input().begin(), node->input().end());
    nodes.push_back(&*node);
  }
  std::ranges::reverse(nodes);
  return nodes;
}

/// A classifier also gives its labels, by way of ArgMax; the output to follow is the other one.
std::vector<const Node*> main_chain(const onnx::GraphProto& graph) {
  std::vector<std::vector<const Node*>> chains;
  for (const onnx::ValueInfoProto& output : graph.output()) {
    std::vector<const Node*> nodes = ancestry(graph, output.name());
    const bool is_label =
        std::ranges::any_of(nodes, [](const Node* node) { return node->op_type() == "ArgMax"; });
    if (!is_label || graph.output_size() == 1) chains.push_back(std::move(nodes));
  }
  if (chains.size() != 1)
    throw Error(fmt::format("an MLP has one output of numbers, not {}", chains.size()));
  return chains[0];
}

/// Follows the one value that flows from the graph's input to its output.
class Importer {
 public:
  Importer(const OnnxConstants& constants, const onnx::ValueInfoProto& source)
      : constants_(constants), current_(source.name()), builder_(0) {
    const auto& axes = source.type().tensor_type().shape().dim();
    rank_ = axes.empty() ? 2 : axes.size();
    if (rank_ <= 2 && !axes.empty()) builder_ = mlp::NetworkBuilder(axes.rbegin()->dim_value());
  }

  mlp::Network import(const std::vector<const Node*>& nodes) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Node& node = *nodes[i];
      if (constants_.has(node.output(0))) continue;
      if (i + 1 < nodes.size() && is_complement(node, *nodes[i + 1])) {
        builder_.add_complement();
        ++i;
      } else {
        apply(node, i + 1 == nodes.size());
        if (std::ranges::count(node.input(), current_) != 1)
          throw unsupported(node, " on a branch");
      }
      current_ = nodes[i]->output(0);
    }
    return builder_.finish();
  }

 private:
  /// scikit-learn's two classes: Concat(1 - p, p).
  bool is_complement(const Node& node, const Node& next) const {
    return node.op_type() == "Sub" && next.op_type() == "Concat" && input(node, 1) == current_ &&
           next.input_size() == 2 && next.input(0) == node.output(0) && next.input(1) == current_ &&
           integer(next, "axis", 0) != 0 && row(node, 0) == Doubles{1};
  }

  void apply(const Node& node, bool last) {
    static const std::map<std::string, Activation> activations{{"Relu", Activation::relu},
                                                               {"Sigmoid", Activation::sigmoid},
                                                               {"Tanh", Activation::tanh},
                                                               {"Softmax", Activation::softmax}};
    const std::string& op = node.op_type();
    if (!node.domain().empty() && node.domain() != "ai.onnx" && node.domain() != "ai.onnx.ml") {
      throw unsupported(node, " in the domain " + excerpt(node.domain()));
    }
    if (op == "Gemm" || op == "MatMul") return multiply(node);
    if (op == "Add" || op == "Sub" || op == "Mul" || op == "Div") return arithmetic(node);
    if (op == "Scaler" || op == "BatchNormalization") return normalise(node);
    if (op == "Flatten" || op == "Reshape") return reshape(node, last);
    if (activations.contains(op)) {
      const std::int64_t axis = integer(node, "axis", -1);
      if (axis != -1 && axis != rank_ - 1) throw unsupported(node, " across rows");
      return builder_.activate(activations.at(op));
    }
    const std::int64_t type = integer(node, "to", 0);
    const bool to_real =
        op == "Cast" && (type == onnx::TensorProto::FLOAT || type == onnx::TensorProto::DOUBLE);
    if (!to_real && op != "Identity" && op != "Dropout" && op != "ZipMap") throw unsupported(node);
  }

  /// A constant with one value, or one for each column.
  Doubles row(const Node& node, int index) const {
    const Tensor tensor = constants_.tensor(input(node, index));
    if (!tensor.shape.empty() && tensor.shape.back() != std::ssize(tensor.values)) {
      throw unsupported(node, " with a constant that differs from row to row");
    }
    return {tensor.values.begin(), tensor.values.end()};
  }

  void multiply(const Node& node) {
    if (input(node, 0) != current_ || integer(node, "transA", 0) != 0)
      throw unsupported(node, " with rows as columns");
    const Tensor weights = constants_.tensor(input(node, 1));
    if (weights.shape.size() != 2) throw unsupported(node, " with weights that are no matrix");
    builder_.multiply(integer(node, "transB", 0) != 0 ? weights.to_matrix()
                                                      : transposed(weights.matrix()));
    const Doubles biases =
        node.input_size() > 2 && !node.input(2).empty() ? row(node, 2) : Doubles{0};
    builder_.scale({real(node, "alpha", 1)},
                   mapped(biases, [&](double bias) { return real(node, "beta", 1) * bias; }));
  }

  void arithmetic(const Node& node) {
    const bool ours_first = input(node, 0) == current_;
    if (!constants_.has(input(node, ours_first ? 1 : 0))) throw unsupported(node, " on a branch");
    const Doubles other = row(node, ours_first ? 1 : 0);
    if (node.op_type() == "Add") return builder_.scale({1}, other);
    if (node.op_type() == "Mul") return builder_.scale(other, {0});
    if (node.op_type() == "Sub") {
      return ours_first ? builder_.scale({1}, mapped(other, std::negate()))
                        : builder_.scale({-1}, other);
    }
    if (!ours_first) throw unsupported(node, " with a variable divisor");
    builder_.scale(mapped(other, [](double divisor) { return 1 / divisor; }), {0});
  }

  void normalise(const Node& node) {
    if (node.op_type() == "Scaler") {
      builder_.scale({1}, mapped(reals(node, "offset", 0), std::negate()));
      return builder_.scale(reals(node, "scale", 1), {0});
    }
    if (rank_ != 2 || integer(node, "training_mode", 0) != 0)
      throw unsupported(node, " in this form");
    const double epsilon = real(node, "epsilon", 1e-5);
    builder_.scale({1}, mapped(row(node, 3), std::negate()));
    builder_.scale(
        mapped(row(node, 4), [&](double variance) { return 1 / std::sqrt(variance + epsilon); }),
        {0});
    builder_.scale(row(node, 1), row(node, 2));
  }

  /// Flattening the input, and any shape for the output, change no value. In between, rows must
  /// stay.
  void reshape(const Node& node, bool last) {
    bool keeps_rows = integer(node, "axis", 1) == 1 && (rank_ == 2 || !builder_.has_layers());
    if (node.op_type() == "Reshape") {
      const Doubles shape = row(node, 1);
      keeps_rows &= shape.size() == 2 && (builder_.width() == 0 || shape[1] == -1 ||
                                          shape[1] == double(builder_.width()));
    }
    if (!keeps_rows && !last) throw unsupported(node, " where it changes the rows");
    rank_ = 2;
  }

  const OnnxConstants& constants_;
  std::string current_;
  int rank_;
  mlp::NetworkBuilder builder_;
};

}  // namespace

MlpModel decode_onnx(std::string_view bytes, const Path& folder) {
  onnx::ModelProto file;
  if (bytes.size() > INT32_MAX || !file.ParseFromArray(bytes.data(), int(bytes.size())) ||
      !file.has_graph()) {
    throw Error("not an ONNX model, or a damaged one");
  }
  const onnx::GraphProto& graph = file.graph();
  const OnnxConstants constants(graph, folder);
  std::vector<const onnx::ValueInfoProto*> inputs;
  for (const onnx::ValueInfoProto& value : graph.input()) {
    if (!constants.has(value.name())) inputs.push_back(&value);
  }
  if (inputs.size() != 1) throw Error(fmt::format("an MLP has one input, not {}", inputs.size()));

  MlpModel model(Importer(constants, *inputs[0]).import(main_chain(graph)));
  for (const Node& node : graph.node()) {  // scikit-learn looks its labels up in a list.
    if (node.op_type() != "ArrayFeatureExtractor" || !constants.has(input(node, 0))) continue;
    std::vector<std::string> labels = constants.labels(node.input(0));
    if (std::ssize(labels) == model.network.outputs()) model.names.classes = std::move(labels);
  }
  return model;
}

}  // namespace texelnet::io
