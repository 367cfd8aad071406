#include "text/pages/scanner.h"

#include <glm/common.hpp>
#include <utility>

namespace texelnet::text {
namespace {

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
float patches(std::uint64_t key, glm::vec2 position, float spacing) {
  const glm::ivec2 cell = position / spacing;
  const glm::vec2 blend = glm::smoothstep(0.0F, 1.0F, glm::fract(position / spacing));
  const auto at = [&](int x, int y) {
    return float(random_bits(key, (cell.y + y) * 65536 + cell.x + x) >> 40U) * 0x1p-24F;
  };
  return glm::mix(glm::mix(at(0, 0), at(1, 0), blend.x), glm::mix(at(0, 1), at(1, 1), blend.x),
                  blend.y);
}

}  // namespace

Flaws Flaws::draw(Random& random) {
  return {.show_through = random.chance(0.3F) ? random.uniform(0.02F, 0.14F) : 0,
          .shading = random.chance(0.3F) ? random.uniform(0.1F, 0.5F) : 0.03F,
          .blur = random.uniform(0.3F, 1),
          .sharpening = random.chance(0.3F) ? random.uniform(0.3F, 1) : 0,
          .gain = random.uniform(0.95F, 1.1F),
          .noise = random.log_uniform(0.002F, 0.025F),
          .bilevel = random.chance(0.06F)};
}

ColourImage scan(const Canvas& canvas, const Flaws& flaws, Random& random) {
  Matrix<Colour> light = canvas.colours();
  const Index width = light.columns();
  const Matrix<float> other_side = blurred(canvas.coverage(), 1.5F);
  const std::uint64_t key = random.bits();
  for (Index y = 0; y < light.rows(); ++y) {
    for (Index x = 0; x < width; ++x) {
      const float shade = 0.85F * patches(key, {x, y}, 500) + 0.15F * patches(~key, {x, y}, 40);
      light(y, x) *= (1 - flaws.shading * shade) *
                     (1 - flaws.show_through * other_side.view().clamped(y + 9, width - 1 - x));
    }
  }
  light = blurred(std::move(light), flaws.blur);
  const Matrix<Colour> surroundings = blurred(light, flaws.sharpening > 0 ? 1.2F : 0);

  // A scanner sets its threshold by the darkest that the paper gets.
  const float threshold = 0.65F * luma(canvas.colours()(0, 0)) * (1 - flaws.shading) * flaws.gain;
  ColourImage image(light.rows(), width);
  for (Index i = 0; i < image.size(); ++i) {
    Colour value = light.values()[i];
    value += flaws.sharpening * (value - surroundings.values()[i]);
    value = value * flaws.gain + flaws.noise * random.normal();
    if (flaws.bilevel) value = Colour(luma(value) > threshold ? 1 : 0);
    const glm::ivec3 tones = glm::clamp(value, 0.0F, 1.0F) * 255.0F + 0.5F;
    image.values()[i] = {std::uint8_t(tones.r), std::uint8_t(tones.g), std::uint8_t(tones.b)};
  }
  return image;
}

}  // namespace texelnet::text
