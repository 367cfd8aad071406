#include "mlp_gl/graph_expressions.h"

#include <fmt/core.h>

#include <span>
#include <stdexcept>

#include "mlp_gl/network_glsl.h"

namespace texelnet::mlp_gl {

std::string_view function_glsl(graph::Function function) {
  using enum graph::Function;
  switch (function) {
    case relu: return "max(x, 0.0)";
    case abs: return "abs(x)";
    case sigmoid: return "sigmoid(x)";
    case tanh: return "safe_tanh(x)";
    case silu: return "x * sigmoid(x)";
    case hard_swish: return "x * clamp(x / 6.0 + 0.5, 0.0, 1.0)";
    case gelu: return "0.5 * x * (1.0 + error_function(0.70710678 * x))";
    case gelu_tanh: return "x * sigmoid(1.59576912 * (x + 0.044715 * x * x * x))";
    case erf: return "error_function(x)";
    case softplus: return "max(x, 0.0) + log(1.0 + exp(-abs(x)))";
    case sin: return "sin(x)";
    case exp: return "exp(x)";
    case log: return "log(x)";
    case add: return "x + y";
    case subtract: return "x - y";
    case subtract_from: return "y - x";
    case multiply: return "x * y";
    case divide: return "x / y";
    case divide_into: return "y / x";
    case power: return "power(x, y)";
    case min: return "min(x, y)";
    case max: return "max(x, y)";
    case leaky_relu: return "mix(x, y * x, lessThan(x, vec4(0.0)))";
    case elu: return "mix(x, y * (exp(x) - 1.0), lessThan(x, vec4(0.0)))";
    case fill_missing: return "mix(x, y, is_missing(x))";
  }
  throw std::logic_error("unknown function");
}

std::string extent_glsl(const graph::Extent& extent) {
  using enum graph::Extent::Symbol;
  std::vector<std::string> stack;
  const auto combine = [&](fmt::format_string<std::string&, std::string&> form) {
    stack.end()[-2] = fmt::format(form, stack.end()[-2], stack.back());
    stack.pop_back();
  };
  for (const graph::Extent::Term& term : extent.terms()) {
    // A GPU's quotient may fall just short of a whole number, so each rounding has a margin.
    switch (term.symbol) {
      case number: stack.push_back(glsl_literal(float(term.number))); break;
      case width: stack.emplace_back("float(source_size.x)"); break;
      case height: stack.emplace_back("float(source_size.y)"); break;
      case floor: stack.back() = fmt::format("floor({} + 0.002)", stack.back()); break;
      case add: combine("({} + {})"); break;
      case multiply: combine("({} * {})"); break;
      case divide: combine("({} / {})"); break;
      case remainder: combine("(mod({} + 0.5, {}) - 0.5)"); break;
      case min: combine("min({}, {})"); break;
      case max: combine("max({}, {})"); break;
    }
  }
  return fmt::format("int(round({}))", stack.back());
}

bool suits_literals(const KernelGraph& graph, const Kernel& kernel) {
  return graph.weights().size() <= 100'000 &&
         graph.pass(kernel.first_pass).weights.size() <= 10'000;
}

std::string literal_convolution(const KernelGraph& graph, const Kernel& kernel, int block) {
  const graph::Pass& pass = graph.pass(kernel.first_pass);
  const int sheets = divide_up(pass.channels, 4);
  const int taps = pass.x.taps * pass.y.taps;
  const auto literals = [&](Index texel, Index count) {
    std::string list;
    const Index first = 4 * (graph.first_texel(kernel.first_pass) + texel);
    for (const float weight : std::span(graph.weights()).subspan(first, count))
      list += (list.empty() ? "" : ", ") + glsl_literal(weight);
    return list;
  };
  const Index weights = sheets * (1 + std::ssize(pass.steps));
  std::string code = "void operate() {\n  EACH_SHEET(values[s] = vec4(0.0);)\n  vec4 x;\n";
  for (int first = 0; first < sheets; first += block) {
    const int count = std::min(block, sheets - first);
    code += fmt::format("  if (first_sheet == {}) {{\n", first);
    for (int s = 0; s < count; ++s)
      code += fmt::format("    values[{}] = vec4({});\n", s, literals(first + s, 4));
    for (Index i = 0; i < Index{graph.input_sheets(pass)} * taps; ++i) {
      code += fmt::format("    x = tap({}, tap_cell(cells[0], {}, {}));\n", i / taps,
                          i % pass.x.taps, i % taps / pass.x.taps);
      for (int s = 0; s < count; ++s) {
        code += fmt::format("    values[{}] += mat4({}) * x;\n", s,
                            literals(weights + 4 * (i * sheets + first + s), 16));
      }
    }
    code += "  }\n";
  }
  return code + "}\n";
}

std::string unrolling_macro(std::string_view name, std::string_view variable, int count) {
  std::string code = fmt::format("#define {}(body)", name);
  for (int i = 0; i < count; ++i)
    code += fmt::format(" {{ const int {} = {}; body }}", variable, i);
  return code + "\n";
}

}  // namespace texelnet::mlp_gl
