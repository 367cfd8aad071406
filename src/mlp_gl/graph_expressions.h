#pragma once

#include <string>

#include "graph/extent.h"
#include "graph/function.h"

/// A graph's functions and sizes as GLSL expressions.
namespace texelnet::mlp_gl {

/// Of the vec4 `x` and, if the function takes an operand, `y`. It needs functions.glsl.
std::string_view function_glsl(graph::Function function);

/// An int, from `ivec2 source_size`.
std::string extent_glsl(const graph::Extent& extent);

/// Defines NAME(body), which repeats the body with `variable` as the constants from 0 to count - 1.
/// Unlike a loop, this is sure to keep the arrays that it indexes in registers.
std::string unrolling_macro(std::string_view name, std::string_view variable, int count);

}  // namespace texelnet::mlp_gl
