#include "mlp_gl/network_glsl.h"

#include <fmt/core.h>

namespace texelnet::mlp_gl {
namespace {

using mlp::Activation;

/// Names the values of one layer.
using Names = std::vector<std::string>;

std::string weighted_sum(const mlp::Layer& layer, Index unit, const Names& inputs) {
  std::string sum = glsl_literal(layer.biases[unit]);
  for (Index i = 0; i < layer.inputs(); ++i) {
    const float weight = layer.weights(unit, i);
    sum += fmt::format("{}{} {} * {}", i % 4 == 3 ? "\n      " : " ", weight < 0 ? '-' : '+',
                       glsl_literal(std::abs(weight)), inputs[i]);
  }
  return sum;
}

/// The same forms as shaders/activation.glsl.
std::string activated(Activation activation, const std::string& sum) {
  switch (activation) {
    case Activation::relu: return fmt::format("max({}, 0.0)", sum);
    case Activation::sigmoid: return fmt::format("1.0 / (1.0 + exp(-({})))", sum);
    case Activation::tanh: return fmt::format("2.0 / (1.0 + exp(-2.0 * ({}))) - 1.0", sum);
    case Activation::identity:
    case Activation::softmax: return sum;
  }
  throw std::logic_error("unknown activation");
}

std::string softmax(const Names& values) {
  std::string code = fmt::format("  {{\n    float top = {}, total = 0.0;\n", values[0]);
  for (const std::string& value : values) code += fmt::format("    top = max(top, {});\n", value);
  for (const std::string& value : values) {
    code += fmt::format("    total += {0} = exp({0} - top);\n", value);
  }
  for (const std::string& value : values) code += fmt::format("    {} /= total;\n", value);
  return code + "  }\n";
}

}  // namespace

int activation_code(Activation activation) {
  switch (activation) {
    case Activation::identity: return 0;
    case Activation::relu: return 1;
    case Activation::sigmoid: return 2;
    case Activation::tanh: return 3;
    case Activation::softmax: return 4;
  }
  throw std::logic_error("unknown activation");
}

std::string glsl_literal(float value) {
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string network_glsl(const mlp::Network& network, std::string_view name) {
  std::string code = fmt::format("void {}(in float x[{}], out float y[{}]) {{\n", name,
                                 network.inputs(), network.outputs());
  Names inputs;
  for (Index i = 0; i < network.inputs(); ++i) inputs.push_back(fmt::format("x[{}]", i));
  int depth = 0;
  for (const mlp::Layer& layer : network.layers()) {
    Names outputs;
    ++depth;
    for (Index unit = 0; unit < layer.units(); ++unit) {
      outputs.push_back(fmt::format("u{}_{}", depth, unit));
      code += fmt::format("  float {} = {};\n", outputs.back(),
                          activated(layer.activation, weighted_sum(layer, unit, inputs)));
    }
    if (layer.activation == Activation::softmax) code += softmax(outputs);
    inputs = std::move(outputs);
  }
  for (Index i = 0; i < network.outputs(); ++i)
    code += fmt::format("  y[{}] = {};\n", i, inputs[i]);
  return code + "}\n";
}

std::string window_body(const mlp::ImageModel& model, std::string_view name, std::string_view tap) {
  std::string code = fmt::format("  float x[{}], y[1];\n", model.taps().size());
  for (std::size_t i = 0; i < model.taps().size(); ++i) {
    code += fmt::format("  x[{}] = {};\n", i,
                        fmt::format(fmt::runtime(tap), model.taps()[i].x, model.taps()[i].y));
  }
  return code + fmt::format("  {}(x, y);\n  return y[0];\n", name);
}

std::string window_glsl(const mlp::ImageModel& model) {
  return fmt::format("{}float tap(int x, int y);\nfloat network_window() {{\n{}}}\n",
                     network_glsl(model.network(), "network"),
                     window_body(model, "network", "tap({}, {})"));
}

}  // namespace texelnet::mlp_gl
