#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <numbers>

#include "graph/pass_algebra.h"
#include "io/model/graph_file.h"
#include "io/model/onnx.h"
#include "io/model/onnx_geometry.h"

namespace texelnet::io {
namespace {

std::string operator_of(mlp::Activation activation) {
  switch (activation) {
    case mlp::Activation::identity: return "Identity";
    case mlp::Activation::relu: return "Relu";
    case mlp::Activation::sigmoid: return "Sigmoid";
    case mlp::Activation::tanh: return "Tanh";
    case mlp::Activation::softmax: return "Softmax";
  }
  return "";
}

/// Opset 13 has to spell some functions out.
std::string write_function(OnnxWriter& writer, graph::Function function, const std::string& x,
                           const std::string& y) {
  using graph::Function;
  const auto of = [&](const std::string& op, const auto&... inputs) {
    return writer.node(op, {inputs...});
  };
  const auto times = [&](const std::string& value, float factor) {
    return of("Mul", value, writer.scalar(factor));
  };
  const auto gated = [&](const std::string& gate) {  // x · (1 + gate) / 2
    return times(of("Mul", x, of("Add", gate, writer.scalar(1))), 0.5F);
  };
  switch (function) {
    case Function::relu: return of("Relu", x);
    case Function::abs: return of("Abs", x);
    case Function::sigmoid: return of("Sigmoid", x);
    case Function::tanh: return of("Tanh", x);
    case Function::silu: return of("Mul", x, of("Sigmoid", x));
    case Function::hard_swish:
      return of("Mul", x, writer.node("HardSigmoid", {x}, {{"alpha", 1.0F / 6}}));
    case Function::gelu: return gated(of("Erf", times(x, 1 / std::numbers::sqrt2_v<float>)));
    case Function::gelu_tanh: {
      const std::string cube = of("Pow", x, writer.scalar(3));
      return gated(of("Tanh", times(of("Add", x, times(cube, 0.044715F)), 0.79788456F)));
    }
    case Function::erf: return of("Erf", x);
    case Function::softplus: return of("Softplus", x);
    case Function::sin: return of("Sin", x);
    case Function::exp: return of("Exp", x);
    case Function::log: return of("Log", x);
    case Function::add: return of("Add", x, y);
    case Function::subtract: return of("Sub", x, y);
    case Function::subtract_from: return of("Sub", y, x);
    case Function::multiply: return of("Mul", x, y);
    case Function::divide: return of("Div", x, y);
    case Function::divide_into: return of("Div", y, x);
    case Function::power: return of("Pow", x, y);
    case Function::min: return of("Min", x, y);
    case Function::max: return of("Max", x, y);
    case Function::leaky_relu: return of("PRelu", x, y);
    case Function::elu: return of("PRelu", of("Elu", x), y);
    case Function::fill_missing: return of("Where", of("IsNaN", x), y, x);
  }
  return "";
}

/// Planes are NCHW, or rows for a network of tables.
class GraphExporter {
 public:
  explicit GraphExporter(const mlp::GraphModel& model)
      : model_(model),
        graph_(model.graph),
        writer_(graph_model_labels(model)),
        planes_{rearranged("input", model.input.axes(), inner_axes())},
        geometry_(writer_, graph_, planes_[0]) {}

  std::string write() {
    for (const graph::Pass& pass : graph_.passes()) {
      std::string value = operation(pass);
      for (const graph::Step& step : pass.steps)
        value = write_function(writer_, step.function, value, operand(step));
      planes_.push_back(std::move(value));
    }
    writer_.node("Identity", {rearranged(planes_.back(), inner_axes(), model_.output.axes())});
    return writer_.finish(axes(model_.input, 0), axes(model_.output, graph_.output()));
  }

 private:
  std::string inner_axes() const { return model_.takes_rows() ? "nc" : "nchw"; }

  OnnxWriter::Axes axes(const mlp::Layout& layout, int plane) const {
    const std::string prefix = plane == 0 ? "" : "output_";
    const std::map<char, OnnxWriter::Axes::value_type> lengths{
        {'n', model_.takes_rows() ? "rows" : "images"},
        {'c', Index{graph_.channels(plane)}},
        {'h', prefix + "height"},
        {'w', prefix + "width"}};
    OnnxWriter::Axes all;
    for (const char axis : layout.axes()) {
      const Index declared = plane > 0     ? 0
                             : axis == 'w' ? model_.width
                             : axis == 'h' ? model_.height
                                           : 0;
      all.push_back(lengths.at(axis));
      if (declared > 0) all.back() = declared;
    }
    return all;
  }

  std::string rearranged(std::string value, std::string from, const std::string& to) {
    for (const char axis : to) {
      if (from.find(axis) != std::string::npos) continue;
      value = writer_.node("Unsqueeze", {value, writer_.integers({std::ssize(from)})});
      from += axis;
    }
    for (Index axis = std::ssize(from) - 1; axis >= 0; --axis) {
      if (to.find(from[axis]) != std::string::npos) continue;
      value = writer_.node("Squeeze", {value, writer_.integers({axis})});
      from.erase(axis, 1);
    }
    std::vector<Index> order;
    order.reserve(to.size());
    for (const char axis : to) order.push_back(Index(from.find(axis)));
    return from == to ? value : writer_.node("Transpose", {value}, {{"perm", order}});
  }

  std::string operand(const graph::Step& step) {
    if (step.input) {
      graph::Input input = *step.input;  // ONNX broadcasts a single cell by itself.
      if (graph_.width(input.plane) == 1) input.x = {1};
      if (graph_.height(input.plane) == 1) input.y = {1};
      return geometry_.resampled(planes_[input.plane], input);
    }
    if (step.constants.empty()) return "";
    if (std::ranges::count(step.constants, step.constants[0]) == std::ssize(step.constants))
      return writer_.scalar(step.constants[0]);
    std::vector<Index> shape{std::ssize(step.constants)};
    shape.resize(inner_axes().size() - 1, 1);
    return writer_.floats(shape, step.constants);
  }

  std::string operation(const graph::Pass& pass) {
    std::vector<std::string> parts;
    parts.reserve(pass.inputs.size());
    for (const graph::Input& input : pass.inputs)
      parts.push_back(geometry_.resampled(planes_[input.plane], input));
    const OnnxWriter::Attributes along_channels{{"axis", Index{1}}};
    std::string x = parts.size() == 1 ? parts[0] : writer_.node("Concat", parts, along_channels);
    std::vector<Index> reduced;
    if (pass.height == 1) reduced.push_back(2);
    if (pass.width == 1) reduced.push_back(3);
    switch (pass.operation) {
      case graph::Operation::convolution:
      case graph::Operation::depthwise:
        return model_.takes_rows() ? product(x, pass) : convolution(x, pass);
      case graph::Operation::max_pool:
      case graph::Operation::mean_pool: return is_pointwise(pass) ? x : pool(x, pass);
      case graph::Operation::copy: return is_pointwise(pass) ? x : geometry_.covered(x, pass);
      case graph::Operation::reduce_mean:
        return reduced.empty() ? x : writer_.node("ReduceMean", {x}, {{"axes", reduced}});
      case graph::Operation::depth_to_space:
        return pass.block == 1
                   ? x
                   : writer_.node("DepthToSpace", {x}, {{"blocksize", Index{pass.block}}});
      case graph::Operation::softmax: return writer_.node("Softmax", {x}, along_channels);
      case graph::Operation::log_softmax: return writer_.node("LogSoftmax", {x}, along_channels);
    }
    return x;
  }

  std::string product(const std::string& x, const graph::Pass& pass) {
    const std::string biases = writer_.floats({pass.channels}, pass.biases);
    if (pass.operation == graph::Operation::depthwise) {
      const std::string factors = writer_.floats({pass.channels}, pass.weights);
      return writer_.node("Add", {writer_.node("Mul", {x, factors}), biases});
    }
    const std::string weights =
        writer_.floats({pass.channels, graph_.input_channels(pass)}, pass.weights);
    return writer_.node("Gemm", {x, weights, biases}, {{"transB", Index{1}}});
  }

  static OnnxWriter::Attributes window_attributes(const graph::Pass& pass) {
    using List = std::vector<Index>;
    OnnxWriter::Attributes attributes{{"kernel_shape", List{pass.y.taps, pass.x.taps}},
                                      {"strides", List{pass.y.stride, pass.x.stride}}};
    if (pass.x.dilation > 1 || pass.y.dilation > 1)
      attributes["dilations"] = List{pass.y.dilation, pass.x.dilation};
    if (const auto pads = GeometryWriter::constant_pads(pass)) attributes["pads"] = *pads;
    return attributes;
  }

  std::string convolution(const std::string& x, const graph::Pass& pass) {
    const Index taps = Index{pass.x.taps} * pass.y.taps;
    const Index depth = std::ssize(pass.weights) / pass.channels / taps;
    std::vector<float> weights(pass.weights.size());  // with the taps innermost
    for (Index i = 0; i < std::ssize(weights); ++i)
      weights[i] = pass.weights[(i / taps / depth * taps + i % taps) * depth + i / taps % depth];
    OnnxWriter::Attributes attributes = window_attributes(pass);
    if (pass.operation == graph::Operation::depthwise) attributes["group"] = Index{pass.channels};
    return writer_.node("Conv",
                        {attributes.contains("pads") ? x : geometry_.covered(x, pass),
                         writer_.floats({pass.channels, depth, pass.y.taps, pass.x.taps}, weights),
                         writer_.floats({pass.channels}, pass.biases)},
                        attributes);
  }

  std::string pool(const std::string& x, const graph::Pass& pass) {
    const OnnxWriter::Attributes attributes = window_attributes(pass);
    const bool is_dilated = attributes.contains("dilations");
    const bool is_mean = pass.operation == graph::Operation::mean_pool;
    if (attributes.contains("pads") && !is_dilated)
      return writer_.node(is_mean ? "AveragePool" : "MaxPool", {x}, attributes);

    graph::Pass sums = pass;
    sums.operation = graph::Operation::depthwise;
    sums.weights.assign(std::size_t(pass.channels) * pass.x.taps * pass.y.taps, 1);
    sums.biases.assign(pass.channels, 0);
    const std::string one = writer_.scalar(1);
    const std::string ones =
        writer_.node("Add", {writer_.node("Mul", {x, writer_.scalar(0)}), one});
    const std::string counts = convolution(ones, sums);  // of the taps that read a cell
    if (is_mean)
      return writer_.node("Div", {convolution(x, sums), writer_.node("Max", {counts, one})});
    OnnxWriter::Attributes unpadded = attributes;
    unpadded.erase("pads");
    const std::string most =
        writer_.node("MaxPool", {geometry_.covered(x, pass, -FLT_MAX)}, unpadded);
    return writer_.node("Mul", {most, writer_.node("Min", {counts, one})});
  }

  const mlp::GraphModel& model_;
  const graph::Graph& graph_;
  OnnxWriter writer_;
  std::vector<std::string> planes_;
  GeometryWriter geometry_;
};

}  // namespace

std::string encode_onnx(const MlpModel& model) {
  OnnxWriter writer(model_metadata(model));
  std::string value = "input";
  for (int number = 0; const mlp::Layer& layer : model.network.layers()) {
    const std::string weights = writer.floats(
        {layer.units(), layer.inputs()}, layer.weights.values(), fmt::format("weight{}", ++number));
    const std::string biases =
        writer.floats({layer.units()}, layer.biases, fmt::format("bias{}", number));
    value = writer.node("Gemm", {value, weights, biases}, {{"transB", Index{1}}});
    value = writer.node(operator_of(layer.activation), {value});
  }
  return writer.finish({"rows", model.network.inputs()}, {"rows", model.network.outputs()});
}

std::string encode_onnx(const mlp::GraphModel& model) {
  model.validate();
  return GraphExporter(model).write();
}

}  // namespace texelnet::io
