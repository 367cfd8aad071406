#include "render/colours.h"

#include <cmath>

namespace texelnet::render {
namespace {

Rgb mix(Rgb from, Rgb to, float share) {
  for (std::size_t i = 0; i < 3; ++i) {
    from.at(i) = std::uint8_t(std::lround(std::lerp(float(from.at(i)), float(to.at(i)), share)));
  }
  return from;
}

}  // namespace

// Nine samples of van der Walt and Smith's scale (CC0).
Rgb viridis(float share) {
  constexpr std::array<Rgb, 9> stops{{{68, 1, 84},
                                      {71, 45, 123},
                                      {59, 82, 139},
                                      {44, 114, 142},
                                      {33, 145, 140},
                                      {40, 174, 128},
                                      {94, 201, 98},
                                      {173, 220, 48},
                                      {253, 231, 37}}};
  const float place = 8 * std::clamp(share, 0.0F, 1.0F);
  const int below = std::min(int(place), 7);
  return mix(stops.at(below), stops.at(below + 1), place - float(below));
}

// Cynthia Brewer's Set3; later rounds are darker or lighter.
Rgb category_colour(Index number) {
  constexpr std::array<Rgb, 12> set{{{141, 211, 199},
                                     {253, 180, 98},
                                     {190, 186, 218},
                                     {251, 128, 114},
                                     {128, 177, 211},
                                     {255, 237, 111},
                                     {179, 222, 105},
                                     {252, 205, 229},
                                     {188, 128, 189},
                                     {204, 235, 197},
                                     {217, 217, 217},
                                     {255, 255, 179}}};
  const Index round = number / 12 % 3;
  return mix(set.at(number % 12), round == 1 ? Rgb{0, 0, 0} : Rgb{255, 255, 255},
             round == 0 ? 0 : 0.3F);
}

}  // namespace texelnet::render
