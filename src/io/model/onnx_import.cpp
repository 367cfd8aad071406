#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/strings.h"
#include "graph/fusion.h"
#include "io/model/graph_file.h"
#include "io/model/onnx.h"
#include "io/model/onnx_inputs.h"
#include "io/model/onnx_layers.h"
#include "io/model/onnx_operators.h"

namespace texelnet::io {
namespace {

using NodeList = std::vector<const OnnxNode*>;

/// An error that names its node already.
class NodeError : public Error {
 public:
  NodeError(const OnnxNode& node, std::string_view verdict, std::string_view cause = "")
      : Error(fmt::format("the operator {} {}, in the node {}{}{}", excerpt(node.op), verdict,
                          excerpt(node.name), cause.empty() ? "" : ": ", cause)) {}
};

const OnnxOperators& folding() {
  static const OnnxOperators table = folding_operators();
  return table;
}

const OnnxOperators& lowering() {
  static const OnnxOperators table = [] {
    OnnxOperators all = elementwise_operators();
    all.merge(layout_operators());
    all.merge(slicing_operators());
    all.merge(convolution_operators());
    all.merge(resampling_operators());
    return all;
  }();
  return table;
}

void require_known(const OnnxNode& node) {
  if (!node.domain.empty() && node.domain != "ai.onnx" && node.domain != "ai.onnx.ml")
    throw NodeError(node, "is not supported in the domain " + excerpt(node.domain));
  if (node.op != "If" && !folding().contains(node.op) && !lowering().contains(node.op))
    throw NodeError(node, "is not supported");
}

/// The nodes that a value depends on, in the graph's order.
NodeList ancestry(const OnnxFile& file, const std::string& value) {
  std::set<std::string> needed{value};
  NodeList nodes;
  for (auto node = file.nodes.rbegin(); node != file.nodes.rend(); ++node) {
    const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
    if (std::ranges::none_of(node->outputs, is_needed)) continue;
    needed.insert(node->inputs.begin(), node->inputs.end());
    needed.erase("");
    nodes.push_back(&*node);
  }
  std::ranges::reverse(nodes);
  return nodes;
}

/// A classifier also gives its labels; the output to follow is the other one.
std::string main_output(const OnnxFile& file) {
  std::vector<std::string> outputs = file.outputs;
  const auto is_label = [&](const std::string& output) {
    return std::ranges::any_of(ancestry(file, output), [](const OnnxNode* node) {
      return node->op == "ArgMax" || node->op == "Binarizer";
    });
  };
  if (outputs.size() > 1) std::erase_if(outputs, is_label);
  if (outputs.size() != 1)
    throw Error(fmt::format("a network must have one output of numbers, not {}", outputs.size()));
  return outputs[0];
}

/// scikit-learn looks its labels up in a list.
std::vector<std::string> class_labels(const OnnxFile& file, Index count) {
  for (const OnnxNode& node : file.nodes) {
    if (node.op != "ArrayFeatureExtractor" || node.inputs.empty()) continue;
    std::vector<std::string> labels = file.labels(node.inputs[0]);
    if (std::ssize(labels) == count) return labels;
  }
  return {};
}

/// Goes through the nodes for one reading of the input's axes.
class Importer {
 public:
  Importer(OnnxFile& file, const InputReading& reading)
      : file_(file),
        reading_(reading),
        passes_(reading.channels, reading.is_rows ? 1 : reading.width,
                reading.is_rows ? 1 : reading.height),
        values_(input_values(file, reading, passes_)) {}

  void run(const OnnxNode& node) try {
    require_known(node);
    const OnnxCall call(node, passes_, file_, values_);
    if (node.op == "If") return run_branch(call);
    bool are_constant = folding().contains(node.op);
    for (std::size_t i = 0; are_constant && i < node.inputs.size(); ++i)
      are_constant = call.is_constant(i);
    if (!are_constant && !lowering().contains(node.op))
      throw UnsupportedForm("on anything but constants and sizes");
    (are_constant ? folding() : lowering()).at(node.op)(call);
  } catch (const NodeError&) {
    throw;
  } catch (const FileError&) {
    throw;
  } catch (const UnsupportedForm& form) {
    throw NodeError(node, fmt::format("is not supported {}", form.what()));
  } catch (const Error& error) {
    throw NodeError(node, "cannot be imported", error.what());
  }

  AnyModel finish(const std::string& output) {
    const auto found = values_.find(output);
    if (found == values_.end() || !std::holds_alternative<Variable>(found->second))
      throw Error(fmt::format("the output {} does not come from the input", excerpt(output)));
    const Variable result = plain_output(std::get<Variable>(found->second));
    Names names{.inputs = reading_.columns,
                .classes = class_labels(file_, passes_.graph().channels(result.plane))};
    if (reading_.is_rows) {
      if (auto layers = as_layers(passes_, result.plane))
        return MlpModel(*std::move(layers), names);
    }
    passes_.add(passes_.pass_over(result.plane));
    mlp::GraphModel model{fused(passes_.graph()), mlp::Layout::rows(), mlp::Layout::rows()};
    model.names = std::move(names);
    if (!reading_.is_rows) {
      model.input = mlp::Layout(reading_.roles);
      model.output = mlp::Layout(result.roles);
      model.width = reading_.width;
      model.height = reading_.height;
    }
    if (file_.metadata["kind"] == "mlp") read_graph_model_labels(file_.metadata, model);
    model.validate();
    return model;
  }

 private:
  /// PyTorch asks at run time whether an axis can be squeezed, but the answer is known.
  void run_branch(const OnnxCall& call) {
    const std::vector<graph::Extent> condition = call.list("", 0);
    if (condition.size() != 1) throw Error("its condition is not one value");
    const std::string key = passes_.fixed(condition[0]) != 0 ? "then_branch" : "else_branch";
    if (!call.node.has(key) ||
        call.node.attributes.at(key).outputs.size() != call.node.outputs.size())
      throw Error("its branches do not fit it");
    const OnnxAttribute& branch = call.node.attributes.at(key);
    for (const OnnxNode& node : branch.nodes) run(node);
    const OnnxNode results{.inputs = branch.outputs};
    for (std::size_t i = 0; i < branch.outputs.size(); ++i)
      call.give(OnnxCall(results, passes_, file_, values_).value(i), i);
  }

  /// A table's output may have any shape, since its values stay in their rows.
  Variable plain_output(const Variable& output) try {
    if (!reading_.is_rows) {
      Variable result = passes_.plain(output);
      if (std::ranges::count(result.roles, 'n') > 1) throw UnsupportedForm("with so many axes");
      return result;
    }
    Variable rows{output.plane, {{}, {}}};
    for (const std::vector<Digit>& axis : output.axes) {
      for (const Digit& digit : axis) rows.axes[digit.source == 'n' ? 0 : 1].push_back(digit);
    }
    return passes_.plain(rows, "nc");
  } catch (const UnsupportedForm&) {
    throw Error(
        "the network's output is neither an image nor rows, after its last Reshape or Transpose");
  }

  OnnxFile& file_;
  const InputReading& reading_;
  PassWriter passes_;
  OnnxValues values_;
};

}  // namespace

AnyModel decode_onnx(std::string_view bytes, const Path& folder) {
  OnnxFile file(bytes, folder);
  const std::string output = main_output(file);
  const NodeList nodes = ancestry(file, output);
  for (const OnnxNode* node : nodes) require_known(*node);

  // ONNX does not say which axis is which. A wrong reading fails early, so if all fail, the error
  // to report is that of the one that came furthest.
  std::string error = "the axes of the input are neither those of an image nor of a table";
  Index furthest = -1;
  for (const InputReading& reading : input_readings(file, nodes)) {
    Index done = 0;
    try {
      Importer importer(file, reading);
      for (; done < std::ssize(nodes); ++done) importer.run(*nodes[done]);
      return importer.finish(output);
    } catch (const FileError&) {
      throw;
    } catch (const Error& failure) {
      if (done > furthest) error = failure.what();
      furthest = std::max(furthest, done);
    }
  }
  throw Error(error);
}

}  // namespace texelnet::io
