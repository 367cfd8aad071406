#pragma once

#include "cuda/mlp/activation.cuh"
#include "cuda/mlp/training_plan.h"
#include "cuda/runtime/mma.cuh"

namespace texelnet::cuda {

constexpr int training_warps = 8, training_threads = training_warps * warp_size;

/// Deltas are kept this much larger, so that small ones keep their digits in fp16.
constexpr float delta_scale = 16;

/// The parameters as the tensor cores take them.
struct Fp16Parameters {
  __half* weights;
  float* biases;
};

/// A block takes `rows` examples forward and back, on the tensor cores. All their activations and
/// deltas stay in shared memory. In each product, a warp owns `Tiles` tiles of 16 rows, and 32
/// columns, at a time.
template <int Tiles>
class TrainingBlock {
 public:
  __device__ TrainingBlock(const TrainingPlan& plan, Fp16Parameters parameters, __half* shared,
                           int rows)
      : plan_(plan), parameters_(parameters), shared_(shared), rows_(rows) {}

  /// Fetches the records with these numbers.
  __device__ void gather(const uint4* records, const int* numbers) const {
    const int threads = training_threads / rows_, row = threadIdx.x / threads;
    const uint4* from = records + Index(numbers[row]) * plan_.record_pieces;
    auto* to = reinterpret_cast<uint4*>(cell(plan_.layers[0].inputs, row, 0));
#pragma unroll 4
    for (int i = threadIdx.x % threads; i < plan_.record_pieces; i += threads)
      to[i] = __ldg(from + i);
  }

  __device__ void forward_hidden(const TrainingPlan::Layer& layer) const {
    with_constant(layer.activation, [&](auto activation) {
      forward(layer, [&](int row, int unit, float a, float b) {
        pair(layer.outputs, row, unit) =
            __floats2half2_rn(activate(activation(), a), activate(activation(), b));
      });
    });
  }

  __device__ void forward_head() const {
    const TrainingPlan::Layer& head = plan_.head();
    forward(head, [&](int row, int unit, float a, float b) {
      if (unit < head.units) *reinterpret_cast<float2*>(cell(head.outputs, row, 2 * unit)) = {a, b};
    });
  }

  /// A few neighbouring threads own a row. Rows from `real_rows` on teach nothing.
  __device__ void output_deltas(int real_rows) const {
    const TrainingPlan::Layer &head = plan_.head(), &first = plan_.layers[0];
    const int threads = training_threads / rows_, row = threadIdx.x / threads;
    const int rank = threadIdx.x % threads;
    const auto* sums = reinterpret_cast<const float*>(cell(head.outputs, row, 0));
    const auto* targets =
        reinterpret_cast<const float*>(cell(first.inputs, row, 16 * first.input_steps));
    const bool is_softmax = head.activation == Activation::softmax;
    float top = -INFINITY, total = 0;
    if (is_softmax) {
      for (int i = rank; i < head.units; i += threads) top = fmaxf(top, sums[i]);
      for (int apart = 1; apart < threads; apart *= 2)
        top = fmaxf(top, __shfl_xor_sync(all_lanes, top, apart));
      for (int i = rank; i < head.units; i += threads) total += __expf(sums[i] - top);
      for (int apart = 1; apart < threads; apart *= 2)
        total += __shfl_xor_sync(all_lanes, total, apart);
    }
    // The padding among the deltas has been zero since `clear`.
    for (int i = rank; i < head.units; i += threads) {
      const float output =
          is_softmax ? __expf(sums[i] - top) / total : activate(head.activation, sums[i]);
      const float delta = delta_scale * mlp::output_delta(head.activation, output, targets[i]);
      *cell(head.deltas, row, i) = __float2half(row < real_rows ? delta : 0);
    }
  }

  __device__ void clear() const {
    auto* deltas = reinterpret_cast<uint4*>(cell(plan_.head().deltas, 0, 0));
    for (int i = threadIdx.x; i < rows_ * plan_.head().deltas.stride / 8; i += training_threads)
      deltas[i] = {};
  }

  /// From the deltas of `layer` to those of the layer before it.
  __device__ void backward(const TrainingPlan::Layer& layer,
                           const TrainingPlan::Layer& before) const {
    with_constant(before.activation, [&](auto activation) {
      multiply(layer.deltas, layer.unit_steps, layer.backward, layer.input_steps, nullptr,
               [&](int row, int unit, float a, float b) {
                 const float2 y = __half22float2(pair(before.outputs, row, unit));
                 pair(before.deltas, row, unit) = __floats2half2_rn(
                     a * mlp::slope(activation(), y.x), b * mlp::slope(activation(), y.y));
               });
    });
  }

  /// Writes the gradient of all layers, or adds to it. A warp owns 32 x 32 weights at a time, and
  /// always the same ones, so no atomics are needed.
  __device__ void gradient(float* gradient, bool add) const {
    int task = warp_;
    for (int number = 0; number < plan_.count; ++number) {
      const TrainingPlan::Layer& layer = plan_.layers[number];
      const int across = divide_up(layer.input_steps, 2);
      const int tasks = across * divide_up(layer.unit_steps, 2);
      for (; task < tasks; task += training_warps) {
        gradient_part(layer, task / across * 2, task % across * 2, gradient, add);
      }
      task -= tasks;
    }
  }

 private:
  using Columns = TrainingPlan::Columns;

  __device__ __half* cell(Columns matrix, int row, int column) const {
    return shared_ + matrix.offset * rows_ + row * matrix.stride + column;
  }
  __device__ __half2& pair(Columns matrix, int row, int column) const {
    return *reinterpret_cast<__half2*>(cell(matrix, row, column));
  }

  /// What this lane gives `ldmatrix` for the 16 x 16 halves at a place.
  __device__ unsigned tile_address(Columns matrix, int row, int column) const {
    return __cvta_generic_to_shared(cell(matrix, row + lane_ % 16, column + lane_ / 16 * 8));
  }

  template <class Store>
  __device__ void forward(const TrainingPlan::Layer& layer, Store store) const {
    multiply(layer.inputs, layer.input_steps, layer.forward, layer.unit_steps,
             parameters_.biases + layer.biases, store);
  }

  /// Multiplies `left` by a matrix of weights, and calls `store(row, column, sum, next_sum)`.
  template <class Store>
  __device__ void multiply(Columns left, int depth_steps, int weights, int column_steps,
                           const float* biases, Store store) const {
    const int down = rows_ / (16 * Tiles);  // a power of two
    for (int task = warp_; task < down * divide_up(column_steps, 2); task += training_warps) {
      const int top = (task & (down - 1)) * 16 * Tiles, first = (task >> (__ffs(down) - 1)) * 2;
      const int steps = min(column_steps - first, 2);
      const int column = 16 * first + lane_ % 4 * 2;
      float sums[Tiles][4][4] = {};
#pragma unroll
      for (int n = 0; n < 4; ++n) {
        if (biases == nullptr || n / 2 >= steps) continue;
        const float2 bias = __ldg(reinterpret_cast<const float2*>(biases + column + 8 * n));
#pragma unroll
        for (int i = 0; i < 4 * Tiles; ++i) sums[i / 4][n][i % 4] = i % 2 == 0 ? bias.x : bias.y;
      }

      const uint4* right = reinterpret_cast<const uint4*>(parameters_.weights + weights) +
                           first * depth_steps * warp_size + lane_;
      const uint4* second = right + (steps - 1) * depth_steps * warp_size;
      const unsigned address = tile_address(left, top, 0);
#pragma unroll 4
      for (int step = 0; step < depth_steps; ++step) {
        const uint4 b[] = {__ldg(right + step * warp_size), __ldg(second + step * warp_size)};
#pragma unroll
        for (int t = 0; t < Tiles; ++t) {
          Fragment a;
          load_tile(a, address + 32 * (step + t * left.stride));
#pragma unroll
          for (int i = 0; i < 2; ++i) {
            mma(sums[t][2 * i], a, b[i].x, b[i].y);
            mma(sums[t][2 * i + 1], a, b[i].z, b[i].w);
          }
        }
      }

#pragma unroll
      for (int n = 0; n < 4; ++n) {
        if (n / 2 >= steps) break;
#pragma unroll
        for (int i = 0; i < 2 * Tiles; ++i) {
          const float(&y)[4] = sums[i / 2][n];
          store(top + 8 * i + lane_ / 4, column + 8 * n, y[i % 2 * 2], y[i % 2 * 2 + 1]);
        }
      }
    }
  }

  /// The transposed deltas times the inputs. A bias is the weight of an input that is always 1.
  __device__ void gradient_part(const TrainingPlan::Layer& layer, int unit_step, int input_step,
                                float* gradient, bool add) const {
    const int down = min(layer.unit_steps - unit_step, 2),
              across = min(layer.input_steps - input_step, 2);
    float4* part = reinterpret_cast<float4*>(gradient + layer.gradient) +
                   (unit_step * layer.input_steps + input_step) * 2 * warp_size + lane_;
    const auto stored = [&](int m, int n) {
      return part + (2 * m * layer.input_steps + n) * warp_size;
    };
    float* bias_part = gradient + layer.bias_gradient + 16 * unit_step + lane_ / 4;
    const bool has_biases = input_step == 0;
    float sums[2][4][4] = {}, bias_sums[2][4] = {};
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int m = i / 4, n = i % 4;
      if (!add || m >= down || n / 2 >= across) continue;
      const float4 old = __ldcg(stored(m, n));
      sums[m][n][0] = old.x, sums[m][n][1] = old.y, sums[m][n][2] = old.z, sums[m][n][3] = old.w;
      if (n == 0 && has_biases && lane_ % 4 == 0) {
        bias_sums[m][0] = __ldcg(bias_part + 16 * m),
        bias_sums[m][2] = __ldcg(bias_part + 16 * m + 8);
      }
    }

    const unsigned deltas = tile_address(layer.deltas, 0, 16 * unit_step);
    const unsigned inputs = tile_address(layer.inputs, 0, 16 * input_step);
#pragma unroll 2
    for (int row = 0; row < rows_; row += 16) {
      Fragment x[2];
      load_transposed_tile(x[0], inputs + 2 * row * layer.inputs.stride);
      load_transposed_tile(x[1], inputs + 2 * row * layer.inputs.stride + 32 * (across - 1));
#pragma unroll
      for (int m = 0; m < 2; ++m) {
        if (m >= down) break;
        Fragment d;
        load_transposed_tile(d, deltas + 2 * row * layer.deltas.stride + 32 * m);
        const Fragment a{d[0], d[2], d[1], d[3]};
#pragma unroll
        for (int n = 0; n < 4; ++n)
          mma(sums[m][n], a, x[n / 2][n % 2 * 2], x[n / 2][n % 2 * 2 + 1]);
        if (has_biases) mma(bias_sums[m], a, pack_half2(1, 1), pack_half2(1, 1));
      }
    }

#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int m = i / 4, n = i % 4;
      if (m >= down || n / 2 >= across) continue;
      __stcg(stored(m, n), {sums[m][n][0], sums[m][n][1], sums[m][n][2], sums[m][n][3]});
      if (n == 0 && has_biases && lane_ % 4 == 0) {
        __stcg(bias_part + 16 * m, bias_sums[m][0]),
            __stcg(bias_part + 16 * m + 8, bias_sums[m][2]);
      }
    }
  }

  const TrainingPlan& plan_;
  Fp16Parameters parameters_;
  __half* shared_;
  int rows_;
  int warp_ = threadIdx.x / warp_size, lane_ = threadIdx.x % warp_size;
};

}  // namespace texelnet::cuda
