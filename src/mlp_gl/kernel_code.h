#pragma once

#include <fmt/core.h>

#include "mlp_gl/graph_glsl.h"

namespace texelnet::mlp_gl {

std::string pair_glsl(int x, int y);

/// A kernel's source as it grows, with all that differs between the hosts in how a shader learns
/// its sizes and reads its planes. Functions that return a string give a GLSL expression or name.
class KernelCode {
 public:
  KernelCode(const KernelGraph& graph, const Kernel& kernel, Host host, const Placement* placement)
      : graph_(graph), kernel_(kernel), host_(host), placement_(placement) {}

  void append(std::string_view text) { code_ += text; }
  template <class... Values>
  void line(fmt::format_string<Values...> form, Values&&... values) {
    code_ += fmt::format(form, std::forward<Values>(values)...) + "\n";
  }
  void define(std::string_view name, const auto& value) { line("#define {} {}", name, value); }

  /// Numbers that differ between passes or plans. Only exports have them in their code.
  std::string variable(Index x);
  std::string variable(Index x, Index y);
  std::string variable(const graph::Extent& x, const graph::Extent& y);

  /// Numbers that are worth a program of their own, if they do not depend on the size.
  std::string constant(const graph::Extent& x, const graph::Extent& y);

  /// Of the stored region.
  std::string origin(int plane);
  std::string size(int plane);

  /// Defines `stored(plane)`, the function that gives a plane's nearest stored cell.
  void write_plane(int plane);
  std::string stored(int plane) const;

  /// A function that gives a cell of the resampled plane.
  std::string write_read(const graph::Input& input);

  /// Defines `read_inputs`, which gives a sheet of the concatenation of a pass's inputs.
  void write_inputs(const graph::Pass& pass);

  /// Puts the declarations before the code.
  KernelShader finish() const;

 private:
  std::string texel(int plane);
  Index read_number(int plane) const;

  const KernelGraph& graph_;
  const Kernel& kernel_;
  Host host_;
  const Placement* placement_;
  std::string code_;
  std::vector<glm::ivec2> numbers_;
  std::vector<std::string> derived_;  ///< in an export, the expressions for `numbers`
  int resamplings_ = 0;
};

}  // namespace texelnet::mlp_gl
