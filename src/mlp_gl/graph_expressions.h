#pragma once

#include <string>

#include "mlp_gl/graph_kernels.h"

/// A graph's functions, sizes and weights as GLSL expressions.
namespace texelnet::mlp_gl {

/// Of the vec4 `x` and, if the function takes an operand, `y`. It needs functions.glsl.
std::string_view function_glsl(graph::Function function);

/// An int, from `ivec2 source_size`.
std::string extent_glsl(const graph::Extent& extent);

/// Whether an export has a convolution's weights in its code. A fragment would else spend four
/// fetches on weights for each on values, but long code takes long to compile.
bool suits_literals(const KernelGraph& graph, const Kernel& kernel);

/// Defines `operate` as shaders/graph/convolution.glsl does, for one cell of `block` sheets.
std::string literal_convolution(const KernelGraph& graph, const Kernel& kernel, int block);

/// Defines NAME(body), which repeats the body with `variable` as the constants from 0 to count - 1.
/// Unlike a loop, this is sure to keep the arrays that it indexes in registers.
std::string unrolling_macro(std::string_view name, std::string_view variable, int count);

}  // namespace texelnet::mlp_gl
