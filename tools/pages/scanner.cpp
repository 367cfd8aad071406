#include "pages/scanner.h"

#include "pages/fields.h"

namespace texelnet::pages {

ScanDefects ScanDefects::draw(Random& random) {
  return {.show_through = random.chance(0.3F) ? random.uniform(0.02F, 0.14F) : 0,
          .shading = random.chance(0.3F) ? random.uniform(0.1F, 0.5F) : 0.03F,
          .blur = random.uniform(0.3F, 1),
          .sharpening = random.chance(0.3F) ? random.uniform(0.3F, 1) : 0,
          .gain = random.uniform(0.95F, 1.1F),
          .noise = random.log_uniform(0.002F, 0.025F),
          .bilevel = random.chance(0.06F)};
}

ColourImage scan(const Canvas& canvas, const ScanDefects& flaws, Random& random) {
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

}  // namespace texelnet::pages
