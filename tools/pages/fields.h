#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <utility>

#include "core/matrix.h"
#include "core/random.h"

/// Smooth images, of which flaws are made.
namespace texelnet::pages {

/// By a Gaussian.
template <class T>
Matrix<T> blurred(Matrix<T> image, float deviation) {
  if (deviation <= 0) return image;
  const auto radius = Index(std::ceil(2.5F * deviation));
  std::vector<float> weights;
  float total = 0;
  for (Index i = -radius; i <= radius; ++i) {
    total += weights.emplace_back(std::exp(-float(i * i) / (2 * deviation * deviation)));
  }
  const Matrix<T> source = std::exchange(image, Matrix<T>(image.rows(), image.columns()));
  std::vector<T> line(source.columns() + 2 * radius);  // blurred vertically, with a margin
  for (Index y = 0; y < source.rows(); ++y) {
    std::ranges::fill(line, T(0));
    for (Index i = 0; i <= 2 * radius; ++i) {
      const T* from = &source.view().clamped(y + i - radius, 0);
      for (Index x = 0; x < source.columns(); ++x) line[x + radius] += weights[i] * from[x];
    }
    std::fill_n(line.begin(), radius, line[radius]);
    std::fill_n(line.rbegin(), radius, line.rbegin()[radius]);
    for (Index i = 0; i <= 2 * radius; ++i) {
      const float weight = weights[i] / (total * total);
      for (Index x = 0; x < source.columns(); ++x) image(y, x) += weight * line[x + i];
    }
  }
  return image;
}

/// Random values from 0 to 1, `spacing` pixels apart, and smooth in between.
inline float patches(std::uint64_t key, glm::vec2 position, float spacing) {
  const glm::ivec2 cell = position / spacing;
  const glm::vec2 blend = glm::smoothstep(0.0F, 1.0F, glm::fract(position / spacing));
  const auto at = [&](int x, int y) {
    return float(random_bits(key, (cell.y + y) * 65536 + cell.x + x) >> 40U) * 0x1p-24F;
  };
  return glm::mix(glm::mix(at(0, 0), at(1, 0), blend.x), glm::mix(at(0, 1), at(1, 1), blend.x),
                  blend.y);
}

}  // namespace texelnet::pages
