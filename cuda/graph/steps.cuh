#pragma once

#include "cuda/graph/cells.cuh"

namespace texelnet::cuda::passes {

/// Any function. Inlined for every value of a thread, these would not fit the instruction cache.
static __device__ __noinline__ float4 apply_any(graph::Function function, float4 x, float4 y) {
#pragma unroll 1
  for (int turn = 0; turn < 4; ++turn) {
    x = {x.y, x.z, x.w, graph::apply(function, x.x, y.x)};
    y = {y.y, y.z, y.w, 0};
  }
  return x;
}

/// Applies `f(x, y)` to each value x and its operand y.
template <int Count, class Function>
__device__ void apply_each(float4 (&values)[Count], const float4 (&operands)[Count], Function f) {
#pragma unroll
  for (int i = 0; i < Count; ++i) values[i] = combine(values[i], operands[i], f);
}

template <graph::Function F, int Count>
__device__ void apply_inline(float4 (&values)[Count], const float4 (&operands)[Count]) {
  apply_each(values, operands, [](float x, float y) { return graph::apply(F, x, y); });
}

/// The functions that networks use most are inlined, and `apply_any` serves all others.
template <int Count>
__device__ void apply_function(graph::Function function, float4 (&x)[Count],
                               const float4 (&y)[Count]) {
  using enum graph::Function;
  switch (function) {
    case add: return apply_inline<add>(x, y);
    case subtract: return apply_inline<subtract>(x, y);
    case subtract_from: return apply_inline<subtract_from>(x, y);
    case multiply: return apply_inline<multiply>(x, y);
    case min: return apply_inline<min>(x, y);
    case max: return apply_inline<max>(x, y);
    case leaky_relu: return apply_inline<leaky_relu>(x, y);
    case sigmoid: return apply_each(x, x, [](float v, float) { return fast_sigmoid(v); });
    case silu: return apply_each(x, x, [](float v, float) { return v * fast_sigmoid(v); });
    case hard_swish:
      return apply_each(x, x, [](float v, float) { return v * __saturatef(v * (1.f / 6) + 0.5f); });
    default:
#pragma unroll
      for (int i = 0; i < Count; ++i) x[i] = apply_any(function, x[i], y[i]);
  }
}

/// Takes one quad of some cells through the steps of a pass.
template <int Columns, int Rows>
__device__ void apply_steps(const DeviceStep* steps, int count, const PlaneReader* readers,
                            const Cells<Columns, Rows>& cells, int quad,
                            float4 (&values)[Columns * Rows]) {
#pragma unroll 1
  for (int number = 0; number < count; ++number) {
    const DeviceStep& step = steps[number];
    if (step.function == graph::Function::relu) {
      apply_inline<graph::Function::relu>(values, values);
      continue;
    }
    float4 operands[cells.count];
    if (step.reader >= 0) {
      const PlaneReader& reader = readers[step.reader];
      read(reader, cells, min(quad, reader.plane.quads - 1), operands);
    } else {
      const float4 constant = step.constants ? __ldg(step.constants + quad) : float4{};
#pragma unroll
      for (float4& operand : operands) operand = constant;
    }
    apply_function(step.function, values, operands);
  }
}

}  // namespace texelnet::cuda::passes
