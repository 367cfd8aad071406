#include "mlp/cpu_kernels.h"

#include <stdexcept>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mlp/cpu_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texelnet::mlp::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr Index lanes = hn::MaxLanes(floats);
constexpr float log2_e = 1.44269504F;

HWY_INLINE Vector splat(float value) { return hn::Set(floats, value); }

/// 2^x within 2e-7, and infinity from 128 up.
HWY_INLINE Vector power_of_two(Vector x) {
  const hn::RebindToSigned<Floats> integers;
  x = hn::Min(hn::Max(x, splat(-125)), splat(128));
  const Vector shifted = x + splat(0x1.8p23F);  // leaves round(x) in the lowest bits
  const Vector fraction = x - (shifted - splat(0x1.8p23F));
  Vector power = splat(1.32647e-3F);
  for (const float term : {9.671513e-3F, 5.5507336e-2F, 0.24022242F, 0.69314698F, 1.0F}) {
    power = hn::MulAdd(power, fraction, splat(term));
  }
  return hn::BitCast(
      floats, hn::BitCast(integers, power) + hn::ShiftLeft<23>(hn::BitCast(integers, shifted)));
}

template <class Function>
HWY_INLINE void transform(float* block, Index rows, Function function) {
  for (float* row = block; row < block + rows * block_stride; row += block_stride) {
    for (Index s = 0; s < block_samples; s += lanes) {
      hn::Store(function(hn::Load(floats, row + s)), floats, row + s);
    }
  }
}

void softmax(float* block, Index rows) {
  for (float* first = block; first < block + block_samples; first += lanes) {
    const float* end = first + rows * block_stride;
    Vector largest = hn::Load(floats, first);
    for (float* at = first; at < end; at += block_stride) {
      largest = hn::Max(largest, hn::Load(floats, at));
    }
    Vector total = hn::Zero(floats);
    for (float* at = first; at < end; at += block_stride) {
      const Vector exponent = (hn::Load(floats, at) - largest) * splat(log2_e);
      const Vector power = hn::IfThenZeroElse(exponent < splat(-125), power_of_two(exponent));
      hn::Store(power, floats, at);
      total = total + power;
    }
    for (float* at = first; at < end; at += block_stride) {
      hn::Store(hn::Load(floats, at) / total, floats, at);
    }
  }
}

struct Relu {
  Vector operator()(Vector x) const { return hn::Max(x, hn::Zero(floats)); }
};
struct Sigmoid {
  Vector operator()(Vector x) const {
    return splat(1) / (splat(1) + power_of_two(x * splat(-log2_e)));
  }
};
struct Tanh {
  Vector operator()(Vector x) const { return hn::MulSub(splat(2), Sigmoid{}(x + x), splat(1)); }
};

/// `Units` rows of the result, `Vectors` vectors at a time, with all the sums in registers. With
/// `resume` they go on from what the result holds.
template <int Units, int Vectors>
void multiply_rows(const Product& product, Index first, bool resume) {
  const Index unit_step = product.unit_step;
  const Index input_step = product.input_step;
  float* result = product.result + first * block_stride;
  for (Index s = 0; s < block_samples; s += Vectors * lanes) {
    Vector sums[Units][Vectors];
    HWY_UNROLL(8) for (int u = 0; u < Units; ++u) {
      const Vector bias = splat(product.biases != nullptr ? product.biases[first + u] : 0);
      HWY_UNROLL(8) for (int v = 0; v < Vectors; ++v) {
        sums[u][v] = resume ? hn::Load(floats, result + u * block_stride + s + v * lanes) : bias;
      }
    }
    const float* weights = product.weights + first * unit_step;
    const float* values = product.values + s;
    for (const Index offset : product.offsets) {
      Vector x[Vectors];
      HWY_UNROLL(8) for (int v = 0; v < Vectors; ++v) {
        x[v] = hn::LoadU(floats, values + offset + v * lanes);
      }
      HWY_UNROLL(8) for (int u = 0; u < Units; ++u) {
        const Vector weight = splat(weights[u * unit_step]);
        HWY_UNROLL(8) for (int v = 0; v < Vectors; ++v) {
          sums[u][v] = hn::MulAdd(weight, x[v], sums[u][v]);
        }
      }
      weights += input_step;
    }
    HWY_UNROLL(8) for (int u = 0; u < Units; ++u) {
      HWY_UNROLL(8) for (int v = 0; v < Vectors; ++v) {
        hn::Store(sums[u][v], floats, result + u * block_stride + s + v * lanes);
      }
    }
  }
}

void multiply_block(const Product& product) {
  constexpr std::size_t band_inputs = 256;  // whose values stay in the L2 cache
  for (std::size_t first = 0; first < product.offsets.size(); first += band_inputs) {
    Product band = product;
    band.weights += Index(first) * product.input_step;
    band.offsets =
        product.offsets.subspan(first, std::min(band_inputs, product.offsets.size() - first));
    // Twelve sums fill AVX2's registers. Fewer units take more vectors, to hide the FMA's latency.
    Index unit = 0;
    for (; unit + 6 <= product.units; unit += 6) multiply_rows<6, 2>(band, unit, first > 0);
    for (; unit + 2 <= product.units; unit += 2) multiply_rows<2, 4>(band, unit, first > 0);
    if (unit < product.units) multiply_rows<1, 8>(band, unit, first > 0);
  }

  switch (product.activation) {
    case Activation::identity: return;
    case Activation::relu: return transform(product.result, product.units, Relu{});
    case Activation::sigmoid: return transform(product.result, product.units, Sigmoid{});
    case Activation::tanh: return transform(product.result, product.units, Tanh{});
    case Activation::softmax: return softmax(product.result, product.units);
  }
  throw std::logic_error("the CPU has no kernel for this activation");
}

template <int Rows, int Columns>
void add_dot_tile(const float* left, const float* right, float* sums, Index stride) {
  Vector dots[Rows][Columns];
  HWY_UNROLL(16) for (int i = 0; i < Rows * Columns; ++i) {
    dots[i / Columns][i % Columns] = hn::Zero(floats);
  }
  for (Index s = 0; s < block_samples; s += lanes) {
    HWY_UNROLL(16) for (int i = 0; i < Rows * Columns; ++i) {
      Vector& dot = dots[i / Columns][i % Columns];
      dot = hn::MulAdd(hn::Load(floats, left + i / Columns * block_stride + s),
                       hn::Load(floats, right + i % Columns * block_stride + s), dot);
    }
  }
  HWY_UNROLL(16) for (int i = 0; i < Rows * Columns; ++i) {
    sums[i / Columns * stride + i % Columns] +=
        hn::GetLane(hn::SumOfLanes(floats, dots[i / Columns][i % Columns]));
  }
}

template <int Rows>
void add_dot_rows(const float* left, const float* right, MatrixView<float> sums, Index row) {
  left += row * block_stride;
  Index k = 0;
  for (; k + 3 <= sums.columns(); k += 3) {
    add_dot_tile<Rows, 3>(left, right + k * block_stride, &sums(row, k), sums.stride());
  }
  for (; k < sums.columns(); ++k) {
    add_dot_tile<Rows, 1>(left, right + k * block_stride, &sums(row, k), sums.stride());
  }
}

void add_dot_block(const float* left, const float* right, MatrixView<float> sums) {
  Index row = 0;
  for (; row + 3 <= sums.rows(); row += 3) add_dot_rows<3>(left, right, sums, row);
  for (; row < sums.rows(); ++row) add_dot_rows<1>(left, right, sums, row);
}

}  // namespace texelnet::mlp::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texelnet::mlp::cpu {

HWY_EXPORT(multiply_block);
HWY_EXPORT(add_dot_block);

std::vector<Index> block_offsets(Index rows) {
  std::vector<Index> offsets(rows);
  for (Index row = 0; row < rows; ++row) offsets[row] = row * block_stride;
  return offsets;
}

void multiply(const Product& product) { HWY_DYNAMIC_DISPATCH(multiply_block)(product); }

void add_dot_products(const float* left, const float* right, MatrixView<float> sums) {
  HWY_DYNAMIC_DISPATCH(add_dot_block)(left, right, sums);
}

}  // namespace texelnet::mlp::cpu
#endif
