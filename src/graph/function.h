#pragma once

#include <cmath>
#include <string_view>

#include "core/portable.h"

namespace texelnet::graph {

/// An element-wise function of a value x and, from `add` on, an operand y. Every back end switches
/// over these with no default case, so a new one fails to compile until all of them have it.
enum class Function {
  relu,
  abs,
  sigmoid,
  tanh,
  silu,        ///< x · sigmoid(x)
  hard_swish,  ///< x · clamp(x / 6 + 1/2, 0, 1)
  gelu,        ///< x · (1 + erf(x / √2)) / 2
  gelu_tanh,   ///< the same, with the usual approximation by tanh
  erf,
  softplus,
  sin,
  exp,
  log,
  add,
  subtract,       ///< x − y
  subtract_from,  ///< y − x
  multiply,
  divide,       ///< x / y
  divide_into,  ///< y / x
  power,        ///< x to the y; x may be negative if y is whole
  min,
  max,
  leaky_relu,    ///< y · x below zero
  elu,           ///< y · (exp(x) − 1) below zero
  fill_missing,  ///< y where x is NaN
};

constexpr int function_count = int(Function::fill_missing) + 1;

TEXELNET_PORTABLE constexpr bool takes_operand(Function function) {
  return function >= Function::add;
}

std::string_view name(Function function);

/// In single precision, for the host and for CUDA.
TEXELNET_PORTABLE inline float apply(Function function, float x, float y) {
  switch (function) {
    case Function::relu: return fmaxf(x, 0);
    case Function::abs: return fabsf(x);
    case Function::sigmoid: return 1 / (1 + expf(-x));
    case Function::tanh: return tanhf(x);
    case Function::silu: return x / (1 + expf(-x));
    case Function::hard_swish: return x * fminf(fmaxf(x / 6 + 0.5F, 0), 1);
    case Function::gelu: return x * (1 + erff(x * 0.70710678F)) / 2;
    case Function::gelu_tanh: return x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x))) / 2;
    case Function::erf: return erff(x);
    case Function::softplus: return fmaxf(x, 0) + log1pf(expf(-fabsf(x)));
    case Function::sin: return sinf(x);
    case Function::exp: return expf(x);
    case Function::log: return logf(x);
    case Function::add: return x + y;
    case Function::subtract: return x - y;
    case Function::subtract_from: return y - x;
    case Function::multiply: return x * y;
    case Function::divide: return x / y;
    case Function::divide_into: return y / x;
    case Function::power: return powf(x, y);
    case Function::min: return fminf(x, y);
    case Function::max: return fmaxf(x, y);
    case Function::leaky_relu: return x < 0 ? y * x : x;
    case Function::elu: return x < 0 ? y * expm1f(x) : x;
    case Function::fill_missing: return std::isnan(x) ? y : x;
  }
  return NAN;
}

}  // namespace texelnet::graph
