#include "io/image/luma.h"

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cmath>

#include "core/random.h"

namespace texelnet::io {

TEST_CASE("luma is that of BT.601, with every instruction set") {
  ColourImage colour(7, 43, {255, 255, 255});
  Random random(1);
  for (Rgb& pixel : colour.values().subspan(1)) {
    for (std::uint8_t& tone : pixel) tone = std::uint8_t(random.below(256));
  }
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const GreyImage grey = luma_of(colour);
    for (Index i = 0; i < colour.size(); ++i) {
      const auto [red, green, blue] = colour.values()[i];
      // A tone is rounded to a whole number, and each weight to 16 bits.
      CHECK_LE(std::abs(grey.values()[i] - (0.299 * red + 0.587 * green + 0.114 * blue)), 0.503);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace texelnet::io
