#pragma once

#include "cuda/graph/cells.cuh"
#include "cuda/graph/tiled.h"

/// The inner loops of a convolution, in which a warp owns one group of one patch. In both
/// precisions a lane ends with one quad, for two columns that lie eight apart.
namespace texelnet::cuda::passes {

using PatchCells = Cells<2, patch_height>;
using PatchValues = float4[PatchCells::count];
using PatchHalves = uint2[PatchCells::count];

/// What a warp multiplies. Addresses are those of shared memory.
struct Factors {
  unsigned window;      ///< of the patch's first cell
  unsigned term_table;  ///< its entries past the last term repeat that
  const uint4* weights;
  float4 bias;
};

/// On tensor cores. A row of the patch is the 16 rows of a product, and two terms are its depth.
/// The host orders the columns of the weights so that two products give a lane one quad.
struct HalfProduct {
  static constexpr bool in_half = true;
  static constexpr int chunk_quads = 2;

  __device__ static int column(int lane) { return lane >> 2; }
  __device__ static int quad(int lane) { return lane & 3; }

  __device__ static void compute(const TiledStage& stage, const Factors& factors, int lane,
                                 PatchValues& values) {
    accumulate(factors.bias, values, [&](Sums& sums) {
      if (stage.filters.unrolled_taps == 3) {
        add_terms<3>(stage, factors, lane, sums);
      } else {
        add_terms<1>(stage, factors, lane, sums);
      }
    });
  }

  /// For a stage in registers. A lane's quad stands where a product has the channels 2i, 2i + 1,
  /// 2i + 8 and 2i + 9, so the lane picks the weights that go with it from those of its neighbours.
  __device__ static void compute(const TiledStage& stage, const PatchHalves& inputs, int lane,
                                 PatchValues& values) {
    const unsigned* words = reinterpret_cast<const unsigned*>(stage.filters.weights) +
                            unsigned(4 * (lane & ~3) + 8 * (lane & 1) + (lane >> 1 & 1));
    const unsigned b[] = {__ldg(words), __ldg(words + 4), __ldg(words + 2), __ldg(words + 6)};
    accumulate(__ldg(stage.biases + quad(lane)), values, [&](Sums& sums) {
#pragma unroll
      for (int row = 0; row < patch_height; ++row) {
        const uint2 left = inputs[2 * row], right = inputs[2 * row + 1];
        mma(sums[row][0], {left.x, right.x, left.y, right.y}, b[0], b[1]);
        mma(sums[row][1], {left.x, right.x, left.y, right.y}, b[2], b[3]);
      }
    });
  }

 private:
  using Sums = float[patch_height][2][4];

  /// Calls `add` with the bias in the layout of the products, and turns its sums into quads.
  template <class Add>
  __device__ static void accumulate(float4 bias, PatchValues& values, Add add) {
    Sums sums;
    const auto for_each_sum = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < PatchCells::count; ++i) {
        float* first = sums[i / 2][0] + i % 2 * 2;
        float* second = sums[i / 2][1] + i % 2 * 2;
        visit(values[i].x, first[0]), visit(values[i].y, first[1]);
        visit(values[i].z, second[0]), visit(values[i].w, second[1]);
      }
    };
#pragma unroll
    for (float4& value : values) value = bias;
    for_each_sum([](float value, float& sum) { sum = value; });
    add(sums);
    for_each_sum([](float& value, float sum) { value = sum; });
  }

  /// Shared memory is slower than the tensor cores, so each row that is loaded serves all `Down`
  /// taps that read it.
  template <int Down>
  __device__ static void add_terms(const TiledStage& stage, const Factors& factors, int lane,
                                   Sums& sums) {
    const unsigned window = factors.window + (lane & 15) * stage.input.x_step;
    const uint4* weights = factors.weights + lane;
    unsigned entry = factors.term_table + 4 * (lane >> 4);
    int offset = shared_at<int>(entry);
    const auto add_pair = [&] {
      uint4 b[Down];
#pragma unroll
      for (int down = 0; down < Down; ++down, weights += warp_size) b[down] = *weights;
      Fragment a[patch_height + Down - 1];
#pragma unroll
      for (int row = 0; row < patch_height + Down - 1; ++row)
        load_tile(a[row], window + offset + row * stage.input.y_step);
      offset = shared_at<int>(entry += 8);
#pragma unroll
      for (int i = 0; i < Down * patch_height; ++i) {
        const int row = i % patch_height, down = i / patch_height;
        mma(sums[row][0], a[row + down], b[down].x, b[down].y);
        mma(sums[row][1], a[row + down], b[down].z, b[down].w);
      }
    };
    add_pair();  // Outside the loop, it reads the bias where it is.
#pragma unroll 1
    for (int left = stage.filters.terms - 2; left > 0; left -= 2) add_pair();
  }
};

/// In registers. Lanes that differ in bit 1 read the same cells, and those that differ in bit 0 the
/// same weights, so that shared memory can broadcast either.
struct FloatProduct {
  static constexpr bool in_half = false;
  static constexpr int chunk_quads = 1;

  __device__ static int column(int lane) { return (lane >> 3) * 2 + (lane & 1); }
  __device__ static int quad(int lane) { return lane >> 1 & 3; }

  __device__ static void compute(const TiledStage& stage, const Factors& factors, int lane,
                                 PatchValues& sums) {
    const SharedTile& tile = stage.input;
    const unsigned window = factors.window + column(lane) * tile.x_step;
    const auto* weights = reinterpret_cast<const float4*>(factors.weights) + quad(lane);
    unsigned entry = factors.term_table;
    const unsigned end = entry + 4 * stage.filters.terms;
    int offset = shared_at<int>(entry);
#pragma unroll
    for (float4& sum : sums) sum = factors.bias;
#pragma unroll 1
    do {
      const float4 matrix[] = {weights[0], weights[4], weights[8], weights[12]};
      weights += group_channels;
#pragma unroll
      for (int i = 0; i < PatchCells::count; ++i) {
        const unsigned cell = window + offset + i / 2 * tile.y_step + i % 2 * 8 * tile.x_step;
        sums[i] = multiply_add(shared_at<float4>(cell), matrix, sums[i]);
      }
      offset = shared_at<int>(entry += 4);
    } while (entry < end);
  }
};

}  // namespace texelnet::cuda::passes
