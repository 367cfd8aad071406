#include "graph/cpu_kernels.h"

#include <climits>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graph/cpu_kernels.cpp"
#include <hwy/foreach_target.h>
// These two must follow it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texelnet::graph::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, max_lanes>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr Index lanes = hn::MaxLanes(floats);

HWY_INLINE Vector splat(float value) { return hn::Set(floats, value); }
HWY_INLINE Vector load(const float& first) { return hn::LoadU(floats, &first); }
HWY_INLINE void store(Vector value, float& first) { hn::StoreU(value, floats, &first); }

/// A chunk has too many lines for the processor to foresee the next one, which may be in memory.
HWY_INLINE void prefetch_next_chunk(const float& value) {
  __builtin_prefetch(&value + chunk_cells, 0, 2);
}

/// Stores `value(channel, cell)` for each vector of the result.
template <class Value>
HWY_INLINE void generate(const Lines result, const Value value) {
  for (Index c = 0; c < result.rows(); ++c) {
    for (Index i = 0; i < result.columns(); i += lanes) store(value(c, i), result(c, i));
  }
}

/// `Channels` lines of `Vectors` vectors, from `cell` on, with all the sums in registers.
template <int Channels, int Vectors>
HWY_INLINE void multiply_block(const Product& product, const Lines result, Index first,
                               Index cell) {
  Vector sums[Channels][Vectors];
  HWY_UNROLL(8) for (int c = 0; c < Channels; ++c) {
    HWY_UNROLL(3) for (int v = 0; v < Vectors; ++v) {
      sums[c][v] = product.biases != nullptr ? splat(product.biases[first + c])
                                             : load(result(first + c, cell + v * lanes));
    }
  }
  const Index within = first % packed_channels;
  const float* weights = product.weights + (first - within) * std::ssize(product.offsets) + within;
  const float* values = product.values + cell;
  for (const Index offset : product.offsets) {
    Vector x[Vectors];
    HWY_UNROLL(3) for (int v = 0; v < Vectors; ++v) x[v] = load(values[offset + v * lanes]);
    HWY_UNROLL(8) for (int c = 0; c < Channels; ++c) {
      const Vector weight = splat(weights[c]);
      HWY_UNROLL(3) for (int v = 0; v < Vectors; ++v) {
        sums[c][v] = hn::MulAdd(weight, x[v], sums[c][v]);
      }
    }
    weights += packed_channels;
  }
  const Lines difference = product.difference;
  const Vector floor = splat(product.rectifies ? 0 : -INFINITY);
  HWY_UNROLL(8) for (int c = 0; c < Channels; ++c) {
    HWY_UNROLL(3) for (int v = 0; v < Vectors; ++v) {
      float& place = result(first + c, cell + v * lanes);
      if (difference.data() == nullptr) {
        store(hn::Max(floor, sums[c][v]), place);
      } else {
        const Vector before = load(place);
        store(before + sums[c][v], place);
        store(before - sums[c][v], difference(first + c, cell + v * lanes));
      }
    }
  }
}

template <int Channels>
HWY_NOINLINE void multiply_lines(const Product product, const Lines result, Index first) {
  Index cell = 0;
  for (; cell + 2 * lanes < result.columns(); cell += 3 * lanes)
    multiply_block<Channels, 3>(product, result, first, cell);
  if (cell + lanes < result.columns()) {
    multiply_block<Channels, 2>(product, result, first, cell);
  } else if (cell < result.columns()) {
    multiply_block<Channels, 1>(product, result, first, cell);
  }
}

void multiply(const Product& product, Lines result) {
  Index c = 0;
  if constexpr (lanes == 16) {  // Only AVX-512 has the registers for 24 sums.
    for (; c + 8 <= result.rows(); c += 8) multiply_lines<8>(product, result, c);
  }
  for (; c + 4 <= result.rows(); c += 4) multiply_lines<4>(product, result, c);
  for (; c < result.rows(); ++c) multiply_lines<1>(product, result, c);
}

void winograd_input(const std::array<ConstLines, 4>& rows, Lines result, Index distance) {
  const auto [d0, d1, d2, d3] = rows;
  for (Index c = 0; c < result.rows(); ++c) {
    for (Index i = 0; i < result.columns(); i += lanes) {
      prefetch_next_chunk(d2(c, i));
      prefetch_next_chunk(d3(c, i));
      const Vector upper = load(d1(c, i));
      const Vector lower = load(d2(c, i));
      store(upper + lower, result(c, i));
      store(lower - upper, result(c, i + distance));
      store(load(d0(c, i)) - lower, result(c, i + 2 * distance));
      store(load(d3(c, i)) - upper, result(c, i + 3 * distance));
    }
  }
}

void copy(ConstLines from, Lines result) {
  generate(result, [=](Index c, Index i) HWY_ATTR {
    prefetch_next_chunk(from(c, i));
    return load(from(c, i));
  });
}

/// Cells that lie within two vectors, as for borders, upsampling and a stride of 2, are shuffled.
void gather(ConstLines from, const int* cells, float outside, Lines result) {
  const hn::RebindToSigned<Floats> integers;
  for (Index i = 0; i < result.columns(); i += lanes) {
    const auto wanted = hn::LoadU(integers, cells + i);
    const auto absent = wanted < hn::Zero(integers);
    const auto least =
        hn::MinOfLanes(integers, hn::IfThenElse(absent, hn::Set(integers, INT_MAX), wanted));
    const Index first = hn::AllTrue(integers, absent) ? 0 : hn::GetLane(least);
    const auto offsets = hn::IfThenZeroElse(absent, wanted - least);
    const bool near = hn::AllTrue(integers, offsets < hn::Set(integers, 2 * lanes));
    const auto in_first = hn::RebindMask(floats, offsets < hn::Set(integers, lanes));
    const auto order = hn::IndicesFromVec(floats, offsets & hn::Set(integers, lanes - 1));
    for (Index c = 0; c < result.rows(); ++c) {
      const float* line = &from(c, first);
      prefetch_next_chunk(line[lanes]);
      prefetch_next_chunk(line[2 * lanes]);
      const Vector found = near ? hn::IfThenElse(in_first, hn::TableLookupLanes(load(*line), order),
                                                 hn::TableLookupLanes(load(line[lanes]), order))
                                : hn::GatherIndex(floats, line, offsets);
      store(hn::IfThenElse(hn::RebindMask(floats, absent), splat(outside), found), result(c, i));
    }
  }
}

void blend(ConstLines other, const float* weights, Lines result) {
  generate(result, [=](Index c, Index i) HWY_ATTR {
    const Vector own = load(result(c, i));
    return hn::MulAdd(load(weights[i]), load(other(c, i)) - own, own);
  });
}

void filter(ConstLines from, std::span<const Index> offsets, ConstLines weights, Lines result) {
  generate(result, [=](Index c, Index i) HWY_ATTR {
    Vector sum = load(result(c, i));
    for (Index k = 0; const Index offset : offsets)
      sum = hn::MulAdd(splat(weights(c, k++)), load(from(c, i + offset)), sum);
    return sum;
  });
}

/// Highway's functions turn NaN into a number.
HWY_INLINE Vector keep_nan(Vector x, Vector y) { return hn::IfThenElse(hn::IsNaN(x), x, y); }

Vector exponential(Vector x) { return keep_nan(x, hn::Exp(floats, hn::Min(x, splat(104)))); }
HWY_INLINE Vector sigmoid(Vector x) { return splat(1) / (splat(1) + exponential(hn::Neg(x))); }

/// Abramowitz and Stegun's 7.1.26, which is within 2e-7.
Vector error_function(Vector x) {
  const Vector t = splat(1) / hn::MulAdd(splat(0.3275911F), hn::Abs(x), splat(1));
  Vector sum = splat(1.061405429F);
  for (const float term : {-1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F})
    sum = hn::MulAdd(sum, t, splat(term));
  return hn::CopySign(hn::NegMulAdd(sum * t, exponential(hn::Neg(x * x)), splat(1)), x);
}

Vector lane_by_lane(Function function, Vector x, Vector y) {
  float xs[lanes];
  float ys[lanes];
  store(x, *xs);
  store(y, *ys);
  for (Index i = 0; i < lanes; ++i) xs[i] = graph::apply(function, xs[i], ys[i]);
  return load(*xs);
}

HWY_INLINE Vector evaluate(Function function, Vector x, Vector y) {
  const Vector zero = hn::Zero(floats);
  switch (function) {
    case Function::relu: return hn::Max(zero, x);
    case Function::abs: return hn::Abs(x);
    case Function::sigmoid: return sigmoid(x);
    case Function::tanh: return keep_nan(x, hn::Tanh(floats, x));
    case Function::silu: return x * sigmoid(x);
    case Function::hard_swish:
      return x * hn::Clamp(hn::MulAdd(x, splat(1.0F / 6), splat(0.5F)), zero, splat(1));
    case Function::gelu:
      return x * hn::MulAdd(error_function(x * splat(0.70710678F)), splat(0.5F), splat(0.5F));
    case Function::gelu_tanh:
      return x * sigmoid(x * hn::MulAdd(x * x, splat(0.071354816F), splat(1.5957691F)));
    case Function::erf: return error_function(x);
    case Function::softplus:
      return hn::Max(zero, x) + hn::Log1p(floats, exponential(hn::Neg(hn::Abs(x))));
    case Function::sin: {
      const auto in_range = hn::Abs(x) < splat(39'000);
      const Vector near = hn::Sin(floats, hn::IfThenElseZero(in_range, x));
      if (hn::AllTrue(floats, in_range)) return near;
      return hn::IfThenElse(in_range, near, lane_by_lane(function, x, y));
    }
    case Function::exp: return exponential(x);
    case Function::log:
    case Function::power: return lane_by_lane(function, x, y);
    case Function::add: return x + y;
    case Function::subtract: return x - y;
    case Function::subtract_from: return y - x;
    case Function::multiply: return x * y;
    case Function::divide: return x / y;
    case Function::divide_into: return y / x;
    case Function::min: return hn::Min(y, x);
    case Function::max: return hn::Max(y, x);
    case Function::leaky_relu: return hn::IfThenElse(x < zero, x * y, x);
    case Function::elu: return hn::IfThenElse(x < zero, hn::MulSub(y, exponential(x), y), x);
    case Function::fill_missing: return hn::IfThenElse(hn::IsNaN(x), y, x);
  }
  return splat(NAN);
}

template <Function Chosen>
void apply_function(ConstLines operand, Lines values) {
  generate(values, [=](Index c, Index i) HWY_ATTR {
    const Vector x = load(values(c, i));
    if (!takes_operand(Chosen)) return evaluate(Chosen, x, x);
    return evaluate(Chosen, x, operand.columns() == 1 ? splat(operand(c, 0)) : load(operand(c, i)));
  });
}

template <int... Numbers>
constexpr auto function_table(std::integer_sequence<int, Numbers...> /*numbers*/) {
  return std::array{&apply_function<Function(Numbers)>...};
}

void apply(Function function, ConstLines operand, Lines values) {
  static constexpr auto table = function_table(std::make_integer_sequence<int, function_count>());
  table[int(function)](operand, values);
}

void softmax(Lines values, bool logarithm) {
  for (Index i = 0; i < values.columns(); i += lanes) {
    Vector largest = load(values(0, i));
    for (Index c = 1; c < values.rows(); ++c) largest = hn::Max(largest, load(values(c, i)));
    Vector total = hn::Zero(floats);
    for (Index c = 0; c < values.rows(); ++c) {
      const Vector exponent = load(values(c, i)) - largest;
      const Vector power = exponential(exponent);
      store(logarithm ? exponent : power, values(c, i));
      total = total + power;
    }
    if (logarithm) total = keep_nan(total, hn::Log(floats, total));
    for (Index c = 0; c < values.rows(); ++c)
      store(logarithm ? load(values(c, i)) - total : load(values(c, i)) / total, values(c, i));
  }
}

const Kernels* kernel_table() {
  static constexpr Kernels table{multiply, winograd_input, copy,  gather,
                                 blend,    filter,         apply, softmax};
  return &table;
}

}  // namespace texelnet::graph::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texelnet::graph::cpu {

HWY_EXPORT(kernel_table);

const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(kernel_table)(); }

}  // namespace texelnet::graph::cpu
#endif
