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

/// A block takes `Rows` examples forward and back, on the tensor cores. All their activations and
/// deltas stay in shared memory. In each product, a warp owns up to 32 rows and 32 columns at a
/// time.
template <int Rows>
class TrainingBlock {
 public:
  /// Neighbouring threads share an example, to fetch it and to find its output deltas.
  static constexpr int row_threads = training_threads / Rows;

  /// A thread's first pieces of a record, which travel while the block is still at other work.
  struct EarlyPieces {
    static constexpr int count = 2;
    const uint4* record;
    uint4 pieces[count];
  };

  __device__ TrainingBlock(const TrainingPlan& plan, Fp16Parameters parameters, __half* shared)
      : plan_(plan), parameters_(parameters), shared_(shared) {}

  /// Calls the rest of the record into the L2 cache.
  __device__ EarlyPieces begin_gather(const uint4* record) const {
    EarlyPieces early{record};
    int piece = threadIdx.x % row_threads;
#pragma unroll
    for (int i = 0; i < early.count; ++i, piece += row_threads) {
      if (piece < plan_.record_pieces) early.pieces[i] = __ldcg(record + piece);
    }
#pragma unroll 1
    for (; piece < plan_.record_pieces; piece += row_threads) prefetch(record + piece);
    return early;
  }

  __device__ void finish_gather(const EarlyPieces& early) const {
    auto* to = reinterpret_cast<uint4*>(cell(plan_.layers[0].inputs, threadIdx.x / row_threads, 0));
    int piece = threadIdx.x % row_threads;
#pragma unroll
    for (int i = 0; i < early.count; ++i, piece += row_threads) {
      if (piece < plan_.record_pieces) to[piece] = early.pieces[i];
    }
#pragma unroll 4
    for (; piece < plan_.record_pieces; piece += row_threads)
      to[piece] = __ldcg(early.record + piece);
  }

  __device__ void forward_hidden(const TrainingPlan::Layer& layer) const {
    forward(layer, [&](auto& share) {
      with_constant(layer.activation, [&](auto activation) {
        share.visit([&](int down, int across, float a, float b) {
          __half2& y = pairs(layer.outputs, share.row + down, share.column)[across / 2];
          if constexpr (decltype(activation)::value == Activation::relu) {
            y = __hmax2(__floats2half2_rn(a, b), __floats2half2_rn(0, 0));
          } else {
            y = __floats2half2_rn(activate(activation(), a), activate(activation(), b));
          }
        });
      });
    });
  }

  __device__ void forward_head() const {
    const TrainingPlan::Layer& head = plan_.head();
    forward(head, [&](auto& share) {
      share.visit([&](int down, int across, float a, float b) {
        auto* sums =
            reinterpret_cast<float2*>(cell(head.outputs, share.row + down, 2 * share.column));
        if (share.column + across < head.units) sums[across / 2] = {a, b};
      });
    });
  }

  /// Rows from `real_rows` on teach nothing.
  __device__ void output_deltas(int real_rows) const {
    const TrainingPlan::Layer &head = plan_.head(), &first = plan_.layers[0];
    const int row = threadIdx.x / row_threads, rank = threadIdx.x % row_threads;
    const auto* sums = reinterpret_cast<const float*>(cell(head.outputs, row, 0));
    const auto* targets =
        reinterpret_cast<const float*>(cell(first.inputs, row, 16 * first.input_steps));
    const bool is_softmax = head.activation == Activation::softmax;
    float top = -INFINITY, total = 0;
    if (is_softmax) {
      for (int i = rank; i < head.units; i += row_threads) top = fmaxf(top, sums[i]);
      for (int apart = 1; apart < row_threads; apart *= 2)
        top = fmaxf(top, __shfl_xor_sync(all_lanes, top, apart));
      for (int i = rank; i < head.units; i += row_threads) total += __expf(sums[i] - top);
      for (int apart = 1; apart < row_threads; apart *= 2)
        total += __shfl_xor_sync(all_lanes, total, apart);
    }
    // The padding among the deltas has been zero since `clear`.
    with_constant(head.activation, [&](auto activation) {
#pragma unroll 1
      for (int i = rank; i < head.units; i += row_threads) {
        const float output =
            is_softmax ? __expf(sums[i] - top) / total : activate(activation(), sums[i]);
        const float delta = delta_scale * mlp::output_delta(head.activation, output, targets[i]);
        *cell(head.deltas, row, i) = __float2half(row < real_rows ? delta : 0);
      }
    });
  }

  __device__ void clear() const {
    auto* deltas = reinterpret_cast<uint4*>(cell(plan_.head().deltas, 0, 0));
    for (int i = threadIdx.x; i < Rows * plan_.head().deltas.stride / 8; i += training_threads)
      deltas[i] = {};
  }

  /// From the deltas of `layer` to those of the layer before it.
  __device__ void backward(const TrainingPlan::Layer& layer,
                           const TrainingPlan::Layer& before) const {
    multiply<false>(
        layer.deltas, layer.unit_steps, layer.backward, layer.input_steps, nullptr,
        [&](auto& share) {
          __half2 outputs[2 * tiles]
                         [4];  // They are read first, since a load would wait for each store.
          share.visit([&](int down, int across, float, float) {
            outputs[down / 8][across / 8] =
                pairs(before.outputs, share.row + down, share.column)[across / 2];
          });
          with_constant(before.activation, [&](auto activation) {
            share.visit([&](int down, int across, float a, float b) {
              const __half2 y = outputs[down / 8][across / 8];
              __half2& deltas = pairs(before.deltas, share.row + down, share.column)[across / 2];
              if constexpr (decltype(activation)::value == Activation::relu) {
                deltas = __hmul2(__floats2half2_rn(a, b), __hgt2(y, __floats2half2_rn(0, 0)));
              } else {
                deltas = __floats2half2_rn(a * mlp::slope(activation(), __low2float(y)),
                                           b * mlp::slope(activation(), __high2float(y)));
              }
            });
          });
        });
  }

  /// Writes the gradient of all layers, or adds to it. A warp owns 32 x 32 weights at a time, and
  /// always the same ones, so no atomics are needed.
  __device__ void gradient(float* gradient, bool add) const {
    int task = warp_;
    for (int number = 0; number < plan_.count; ++number) {
      const TrainingPlan::Layer& layer = plan_.layers[number];
      const int across = (layer.input_steps + 1) >> 1,
                tasks = across * ((layer.unit_steps + 1) >> 1);
      for (; task < tasks; task += training_warps) {
        const int unit_step = unsigned(task) / across * 2,
                  input_step = 2 * task - unit_step * across;
        with_steps(layer.unit_steps - unit_step, [&](auto down) {
          with_steps(layer.input_steps - input_step, [&](auto wide) {
            gradient_part<decltype(down)::value, decltype(wide)::value>(layer, unit_step,
                                                                        input_step, gradient, add);
          });
        });
      }
      task -= tasks;
    }
  }

 private:
  using Columns = TrainingPlan::Columns;

  static constexpr int tiles = Rows == 16 ? 1 : 2;  ///< of 16 rows, in a warp's share of a product

  /// A lane's part of a warp's share of a product.
  template <int Steps>
  struct Share {
    int row, column;  ///< of its first cell
    float sums[tiles][2 * Steps][4] = {};

    /// Calls `work(down, across, sum, next_sum)` for each pair of cells. The distances from the
    /// first cell are constants, which keeps addresses short.
    template <class Work>
    __device__ void visit(Work work) const {
#pragma unroll
      for (int i = 0; i < 4 * tiles * Steps; ++i) {
        const int m = i / (2 * Steps), n = i % (2 * Steps);
        work(8 * m, 8 * n, sums[m / 2][n][m % 2 * 2], sums[m / 2][n][m % 2 * 2 + 1]);
      }
    }
  };

  /// A share has two steps, unless only one is left.
  template <class Work>
  __device__ static void with_steps(int left, Work work) {
    left > 1 ? work(Constant<2>()) : work(Constant<1>());
  }

  __device__ __half* cell(Columns matrix, int row, int column) const {
    return shared_ + (matrix.offset * Rows + row * matrix.stride + column);
  }
  __device__ __half2* pairs(Columns matrix, int row, int column) const {
    return reinterpret_cast<__half2*>(cell(matrix, row, column));
  }
  __device__ unsigned address(Columns matrix, int row, int column) const {
    return __cvta_generic_to_shared(cell(matrix, row, column));
  }

  template <class Store>
  __device__ void forward(const TrainingPlan::Layer& layer, Store store) const {
    multiply<true>(layer.inputs, layer.input_steps, layer.forward, layer.unit_steps,
                   parameters_.biases + layer.biases, store);
  }

  /// Multiplies `left` by a matrix of weights, and hands each `Share` to `store`.
  template <bool HasBiases, class Store>
  __device__ void multiply(Columns left, int depth_steps, int weights, int column_steps,
                           const float* biases, Store store) const {
    constexpr unsigned down = Rows / (16 * tiles);
    const int top = warp_ % down * 16 * tiles;
#pragma unroll 1
    for (int first = warp_ / down * 2; first < column_steps; first += training_warps / down * 2) {
      with_steps(column_steps - first, [&](auto width) {
        constexpr int steps = decltype(width)::value;
        Share<steps> share{top + int(lane_ / 4), 16 * first + int(lane_ % 4 * 2)};
        auto& sums = share.sums;
        const uint4* right = reinterpret_cast<const uint4*>(parameters_.weights) +
                             (weights / 8 + first * depth_steps * warp_size + lane_);
        const unsigned from = address(left, top + lane_ % 16, lane_ / 16 * 8);
#pragma unroll
        for (int n = 0; HasBiases && n < 2 * steps; ++n) {
          const float2 bias = __ldg(reinterpret_cast<const float2*>(biases + share.column) + 4 * n);
#pragma unroll
          for (int i = 0; i < 4 * tiles; ++i) sums[i / 4][n][i % 4] = i % 2 == 0 ? bias.x : bias.y;
        }

        const auto add_steps = [&](int step, auto depth) {
          constexpr int count = decltype(depth)::value;
          uint4 b[count][steps];
#pragma unroll
          for (int i = 0; i < count * steps; ++i) {
            b[i / steps][i % steps] =
                __ldg(right + (i % steps * depth_steps + step) * warp_size + i / steps * warp_size);
          }
#pragma unroll
          for (int i = 0; i < count * tiles; ++i) {
            const int k = i / tiles, t = i % tiles;
            Fragment a;
            load_tile(a, from + 32 * (step + t * left.stride) + 32 * k);
#pragma unroll
            for (int n = 0; n < steps; ++n) {
              mma(sums[t][2 * n], a, b[k][n].x, b[k][n].y);
              mma(sums[t][2 * n + 1], a, b[k][n].z, b[k][n].w);
            }
          }
        };
        int step = 0;
#pragma unroll 1
        for (; step + 4 <= depth_steps; step += 4) add_steps(step, Constant<4>());
#pragma unroll 1
        for (; step < depth_steps; ++step) add_steps(step, Constant<1>());
        store(share);
      });
    }
  }

  /// The transposed deltas times the inputs. A bias is the weight of an input that is always 1.
  template <int Down, int Across>
  __device__ void gradient_part(const TrainingPlan::Layer& layer, int unit_step, int input_step,
                                float* gradient, bool add) const {
    const auto stored = [&](int m) {
      return reinterpret_cast<float4*>(gradient) +
             (layer.gradient / 4 +
              ((unit_step + m) * layer.input_steps + input_step) * 2 * warp_size + lane_);
    };
    float* bias_part = gradient + (layer.bias_gradient + 16 * unit_step + lane_ / 4);
    const bool has_biases = input_step == 0, owns_biases = has_biases && lane_ % 4 == 0;
    float sums[Down][2 * Across][4] = {}, bias_sums[Down][4] = {};
#pragma unroll
    for (int m = 0; m < Down; ++m) {
#pragma unroll
      for (int n = 0; n < 2 * Across; ++n) {
        if (!add) continue;
        const float4 old = __ldcg(stored(m) + n * warp_size);
        float(&y)[4] = sums[m][n];
        y[0] = old.x, y[1] = old.y, y[2] = old.z, y[3] = old.w;
        if (owns_biases && n < 2) bias_sums[m][2 * n] = __ldcg(bias_part + 16 * m + 8 * n);
      }
    }

    // With the four blocks of a tile of deltas in this order, their transposes are the operand a.
    const unsigned deltas =
        address(layer.deltas, lane_ / 16 * 8 + lane_ % 8, 16 * unit_step + lane_ % 16 / 8 * 8);
    const unsigned inputs = address(layer.inputs, lane_ % 16, 16 * input_step + lane_ / 16 * 8);
#pragma unroll
    for (int row = 0; row < Rows; row += 16) {
      Fragment x[Across];
#pragma unroll
      for (int n = 0; n < Across; ++n)
        load_transposed_tile(x[n], inputs + 2 * row * layer.inputs.stride + 32 * n);
#pragma unroll
      for (int m = 0; m < Down; ++m) {
        Fragment a;
        load_transposed_tile(a, deltas + 2 * row * layer.deltas.stride + 32 * m);
#pragma unroll
        for (int n = 0; n < 2 * Across; ++n)
          mma(sums[m][n], a, x[n / 2][n % 2 * 2], x[n / 2][n % 2 * 2 + 1]);
        if (has_biases) mma(bias_sums[m], a, pack_half2(1, 1), pack_half2(1, 1));
      }
    }

#pragma unroll
    for (int m = 0; m < Down; ++m) {
#pragma unroll
      for (int n = 0; n < 2 * Across; ++n) {
        const float(&y)[4] = sums[m][n];
        __stcg(stored(m) + n * warp_size, {y[0], y[1], y[2], y[3]});
        if (owns_biases && n < 2) __stcg(bias_part + 16 * m + 8 * n, bias_sums[m][2 * n]);
      }
    }
  }

  const TrainingPlan& plan_;
  Fp16Parameters parameters_;
  __half* shared_;
  /// The shuffle tells the compiler that all lanes agree, which spares the branches their checks.
  int warp_ = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);
  unsigned lane_ = threadIdx.x % warp_size;
};

}  // namespace texelnet::cuda
