#pragma once

#include "cuda/runtime/launch.cuh"
#include "mlp/activation.h"

namespace texelnet::cuda {

using mlp::Activation;

constexpr float log2_e = 1.44269504f;

/// 1 / (1 + 2^x) in three instructions: a sigmoid, once -log2(e) is in the weights.
__device__ inline float falling_sigmoid(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  x += 1;
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

/// What the host multiplies a hidden layer's parameters by, for `with_prescaled`. nvcc checks only
/// the host's switches for missing cases, so a new activation fails to compile here, and also needs
/// a case in the two functions below.
constexpr float prescale(Activation activation) {
  switch (activation) {
    case Activation::sigmoid: return -log2_e;
    case Activation::tanh: return -2 * log2_e;
    case Activation::identity:
    case Activation::relu:
    case Activation::softmax: return 1;
  }
  return NAN;
}

/// Calls `work` with the activation as a function, so that the choice is made once, outside its
/// loops. A softmax counts as the identity.
template <class Work>
__device__ void with_prescaled(Activation activation, Work work) {
  if (activation == Activation::sigmoid) {
    work([](float x) { return falling_sigmoid(x); });
  } else if (activation == Activation::tanh) {
    work([](float x) { return 2 * falling_sigmoid(x) - 1; });
  } else {
    work([floor = activation == Activation::relu ? 0 : -INFINITY](float x) {
      return fmaxf(x, floor);
    });
  }
}

template <auto Value>
struct Constant {
  static constexpr auto value = Value;
  __device__ constexpr auto operator()() const { return Value; }
};

/// Calls `work` with the activation of a hidden layer as a compile-time constant.
template <class Work>
__device__ void with_constant(Activation activation, Work work) {
  switch (activation) {
    case Activation::relu: return work(Constant<Activation::relu>{});
    case Activation::sigmoid: return work(Constant<Activation::sigmoid>{});
    case Activation::tanh: return work(Constant<Activation::tanh>{});
    default: return work(Constant<Activation::identity>{});
  }
}

/// For single values, with no branch. It leaves the sums of a softmax as they are.
__device__ inline float activate(Activation activation, float sum) {
  const bool is_tanh = activation == Activation::tanh;
  const float squashed = falling_sigmoid((is_tanh ? -2 * log2_e : -log2_e) * sum);
  const float plain = activation == Activation::relu ? fmaxf(sum, 0) : sum;
  return is_tanh ? 2 * squashed - 1 : activation == Activation::sigmoid ? squashed : plain;
}

/// One thread turns a row of sums into their softmax.
__device__ inline void softmax(float* row, int count) {
  float top = row[0], total = 0;
  for (int i = 1; i < count; ++i) top = fmaxf(top, row[i]);
  for (int i = 0; i < count; ++i) total += __expf(row[i] - top);
  for (int i = 0; i < count; ++i) row[i] = __expf(row[i] - top) / total;
}

}  // namespace texelnet::cuda
