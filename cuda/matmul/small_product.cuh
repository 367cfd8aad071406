#pragma once

#include "cuda/runtime/launch.cuh"

namespace texelnet::cuda {

/// An m × k matrix times a k × n one. The sum over k may be cut into slices, which give separate
/// results; that fills the GPU when m and n are small, with no atomics to reorder the additions.
struct ProductShape {
  int m, n, k;
  int slices = 1;
};

/// For the products of training, which are small and come in every layout. `left(i, k)` and
/// `right(k, j)` fetch elements, and `store(slice, i, j, sum)` takes a result.
///
/// A block owns a 32 × 32 tile of one slice's result, and a thread 2 × 2 elements of it. The flags
/// say whether k is the index that runs along memory, so that a warp's fetches can follow it.
template <bool LeftAlongK, bool RightAlongK, class Left, class Right, class Store>
__global__ void __launch_bounds__(256)
    small_product_kernel(ProductShape shape, Left left, Right right, Store store) {
  __shared__ float left_tile[32][33], right_tile[32][33];  // [k][i] and [k][j]
  const int across = divide_up(shape.n, 32);
  const int first_i = blockIdx.x / across * 32, first_j = blockIdx.x % across * 32;
  const int slice_length = divide_up(shape.k, shape.slices);
  const int end = min(shape.k, int(blockIdx.y + 1) * slice_length);
  const int i = threadIdx.x / 16, j = threadIdx.x % 16;

  float sums[2][2] = {};
  for (int first_k = blockIdx.y * slice_length; first_k < end; first_k += 32) {
#pragma unroll
    for (int round = 0; round < 4; ++round) {
      const int along = threadIdx.x % 32, line = threadIdx.x / 32 + 8 * round;
      int k = LeftAlongK ? along : line, other = LeftAlongK ? line : along;
      left_tile[k][other] =
          first_k + k < end && first_i + other < shape.m ? left(first_i + other, first_k + k) : 0;
      k = RightAlongK ? along : line, other = RightAlongK ? line : along;
      right_tile[k][other] =
          first_k + k < end && first_j + other < shape.n ? right(first_k + k, first_j + other) : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) {
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        sums[e / 2][e % 2] += left_tile[k][i + e / 2 * 16] * right_tile[k][j + e % 2 * 16];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int e = 0; e < 4; ++e) {
    const int row = first_i + i + e / 2 * 16, column = first_j + j + e % 2 * 16;
    if (row < shape.m && column < shape.n) store(blockIdx.y, row, column, sums[e / 2][e % 2]);
  }
}

template <bool LeftAlongK, bool RightAlongK, class Left, class Right, class Store>
void small_product(const Device& device, const ProductShape& shape, Left left, Right right,
                   Store store) {
  const dim3 blocks(divide_up(shape.m, 32) * divide_up(shape.n, 32), shape.slices);
  launch(device, small_product_kernel<LeftAlongK, RightAlongK, Left, Right, Store>, {blocks, 256},
         shape, left, right, store);
}

}  // namespace texelnet::cuda
