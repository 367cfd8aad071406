#include "cuda/matmul/tiled_product.h"

#include "cuda/runtime/float8.cuh"
#include "cuda/runtime/launch.cuh"

namespace texelnet::cuda {
namespace {

constexpr int tile = TiledProduct::tile_rows, threads = 256;
constexpr int slab = 16;             ///< how many k's are in shared memory at a time
constexpr int pitch = tile / 4 + 1;  ///< odd, so that writing a column of a slab hits every bank

/// A block owns 128 × 128 of the result, and a thread 8 × 8, as four squares of 4 × 4. While the
/// block multiplies one slab, the next is on its way through registers to the other buffer.
/// `right` is [k][column], padded with zeros to whole slabs and tiles.
__global__ void __launch_bounds__(threads, 2)
    product_kernel(const float* __restrict__ left, const float4* __restrict__ right,
                   float* __restrict__ result, Index rows, int columns, int depth) {
  __shared__ float4 left_slabs[2][slab][pitch], right_slabs[2][slab][tile / 4];
  const int across = divide_up(columns, tile), t = threadIdx.x;
  const Index top = Index(blockIdx.x / across) * tile;
  const int first_column = blockIdx.x % across * tile;
  left += (top + t / slab * 4) * depth;
  right += t / 32 * across * 32 + first_column / 4 + t % 32;

  float4 next[4];
  const auto fetch = [&](int first_k) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const float* from = left + (64 * i * depth + min(first_k + t % slab, depth - 1));
      next[i] = {from[0], from[depth], from[2 * depth], from[3 * depth]};
      next[2 + i] = right[Index(first_k + 8 * i) * across * 32];
    }
  };
  const auto put = [&](int buffer) {
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      left_slabs[buffer][t % slab][t / slab + 16 * i] = next[i];
      right_slabs[buffer][t / 32 + 8 * i][t % 32] = next[2 + i];
    }
    __syncthreads();
  };

  // Neighbouring lanes share a row or a column, which halves the cost of their 16-byte loads.
  const int column = (t & 1) | (t >> 1 & 14), row = (t >> 1 & 1) | (t >> 4 & 14);
  float sums[8][8] = {};
  fetch(0);
  for (int first_k = 0, buffer = 0; first_k < depth; first_k += slab, buffer ^= 1) {
    put(buffer);
    if (first_k + slab < depth) fetch(first_k + slab);
#pragma unroll
    for (int k = 0; k < slab; ++k) {
      const Float8 a(left_slabs[buffer][k][row], left_slabs[buffer][k][row + 16]);
      const Float8 b(right_slabs[buffer][k][column], right_slabs[buffer][k][column + 16]);
#pragma unroll
      for (int i = 0; i < 64; ++i) {
        const int y = i / 8, x = y % 2 == 0 ? i % 8 : 7 - i % 8;
        sums[y][x] += a.at[y] * b.at[x];
      }
    }
  }

#pragma unroll
  for (int i = 0; i < 16; ++i) {
    const Index y = top + 4 * row + i / 8 * 64 + i / 2 % 4;
    const int x = first_column + 4 * column + i % 2 * 64;
    const float* four = sums[i / 2] + i % 2 * 4;
    float* to = result + y * columns + x;
    if (y >= rows || x >= columns) continue;
    if (columns % 4 == 0) {
      *reinterpret_cast<float4*>(to) = {four[0], four[1], four[2], four[3]};
      continue;
    }
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (x + j < columns) to[j] = four[j];
    }
  }
}

}  // namespace

TiledProduct::TiledProduct(const Device& device, MatrixView<const float> right)
    : device_(device),
      columns_(int(right.rows())),
      depth_(int(right.columns())),
      transposed_(device) {
  transposed_.upload(transposed(right, round_up(depth_, slab), round_up(columns_, tile)).view());
}

void TiledProduct::multiply(const float* left, Index rows, float* result) const {
  launch(device_, product_kernel,
         {unsigned(divide_up(rows, tile) * divide_up(columns_, tile)), threads}, left,
         reinterpret_cast<const float4*>(transposed_.data()), result, rows, columns_, depth_);
}

}  // namespace texelnet::cuda
