#pragma once

#include <span>

#include "core/matrix.h"
#include "mlp/activation.h"

/// The SIMD kernels, with the instruction set chosen at run time. They work on blocks: matrices
/// with a row for each value and a column for each of `block_samples` samples. Vectors run along
/// the samples, so no layer needs padding, and a window is just one offset for each tap.
namespace texelnet::mlp::cpu {

constexpr Index block_samples = 128;

/// The distance between the rows of a block. It is no power of two, so that a column of the block
/// spreads over all sets of the cache.
constexpr Index block_stride = block_samples + 16;

/// Owns a block, aligned to cache lines.
class Block {
 public:
  explicit Block(Index rows) : lines_(rows * block_stride / line_floats) {}

  float* row(Index index) { return lines_.front().values + index * block_stride; }

  /// Fills column `sample`.
  void set_sample(Index sample, std::span<const float> values) {
    for (Index i = 0; i < std::ssize(values); ++i) row(i)[sample] = values[i];
  }

 private:
  static constexpr Index line_floats = 16;
  struct alignas(64) Line {
    float values[line_floats];
  };
  std::vector<Line> lines_;
};

/// The offsets of the first `rows` rows of a block.
std::vector<Index> block_offsets(Index rows);

/// result[u][s] = activation(biases[u] + Σₖ weight(u, k) · values[offsets[k] + s])
struct Product {
  const float* weights;  ///< weight(u, k) is weights[u · unit_step + k · input_step]
  Index unit_step, input_step;
  const float* biases;  ///< null for none
  Index units;
  Activation activation;
  const float* values;
  std::span<const Index> offsets;
  float* result;  ///< a block
};

void multiply(const Product& product);

/// sums[u][k] += Σₛ left[u][s] · right[k][s], for two blocks.
void add_dot_products(const float* left, const float* right, MatrixView<float> sums);

}  // namespace texelnet::mlp::cpu
