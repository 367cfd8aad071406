#include "recipe.h"

namespace texelnet::ink {
namespace {

using mlp::Operation;

/// The least contrast that is stretched to the full range: five tones.
constexpr float least_contrast = 0.04F;

/// Collects the taps of one network.
struct Taps {
  std::vector<mlp::Tap> all;

  Taps& centres(const std::vector<int>& planes) {
    for (const int plane : planes) all.push_back({plane});
    return *this;
  }

  /// Eight taps at each distance, and one at distance 0.
  Taps& rings(int plane, std::initializer_list<int> distances) {
    for (const int distance : distances) {
      for (const mlp::Tap& tap : mlp::star_taps(std::min(distance, 1))) {
        if (distance == 0 || tap != mlp::Tap{})
          all.push_back({plane, tap.x * distance, tap.y * distance});
      }
    }
    return *this;
  }

  /// Four taps, along the axes.
  Taps& cross(int plane, int distance) {
    all.insert(
        all.end(),
        {{plane, -distance}, {plane, distance}, {plane, 0, -distance}, {plane, 0, distance}});
    return *this;
  }

  Taps& square(int plane, int first, int last) {
    for (int y = first; y <= last; ++y) {
      for (int x = first; x <= last; ++x) all.push_back({plane, x, y});
    }
    return *this;
  }
};

/// Appends planes, and returns their numbers.
class Builder {
 public:
  Builder(Recipe& recipe, std::uint64_t seed) : recipe_(recipe), seed_(seed) {}

  int mean(int of, int level, int radius = 0) {
    return add({Operation::mean, level, {of, -1, -1}, radius});
  }
  int least(int of, int level, int radius = 0) {
    return add({Operation::least, level, {of, -1, -1}, radius});
  }
  int greatest(int of, int level, int radius = 0) {
    return add({Operation::greatest, level, {of, -1, -1}, radius});
  }
  int sum(int level, int a, float weight, int b) {
    return add({Operation::sum, level, {a, b, -1}, 0, weight});
  }
  int quotient(int level, int a, int b, int c) {
    return add({Operation::quotient, level, {a, b, c}, 0, least_contrast});
  }
  int contrast() { return add({Operation::contrast, mlp::Plane::page_level}); }

  mlp::Stage network(const Taps& taps, std::vector<Index> sizes, const std::vector<Truth>& truths) {
    std::vector activations(sizes.size(), mlp::Activation::relu);
    activations.push_back(mlp::Activation::sigmoid);
    sizes.insert(sizes.begin(), std::ssize(taps.all));
    sizes.push_back(std::ssize(truths));
    recipe_.truths.push_back(truths);
    return {taps.all, mlp::random_network(sizes, activations, seed_++)};
  }

  /// Returns the first of its planes.
  int stage(int level, const Taps& taps, const std::vector<Index>& hidden,
            const std::vector<Truth>& truths) {
    recipe_.preprocessing.stages.push_back(network(taps, hidden, truths));
    std::vector<mlp::Plane>& planes = recipe_.preprocessing.planes;
    planes.resize(planes.size() + truths.size(), {Operation::network, level});
    return int(planes.size() - truths.size());
  }

 private:
  int add(const mlp::Plane& plane) {
    recipe_.preprocessing.planes.push_back(plane);
    return int(recipe_.preprocessing.planes.size()) - 1;
  }

  Recipe& recipe_;
  std::uint64_t seed_;
};

/// The planes that need no network. Arrays go by level. Nothing here assumes dark ink.
struct Views {
  explicit Views(Builder& b) {
    const int page = b.contrast();
    std::array<int, 6> low{};
    std::array<int, 6> high{};
    for (int level = 1; level <= 7; ++level)
      tone[level] = b.mean(tone[level - 1], level, level > 2 ? 1 : 0);
    for (const auto [level, from] : {std::array{1, 0}, {2, 1}, {3, 2}, {5, 3}}) {
      low[level] = b.least(low[from], level);
      high[level] = b.greatest(high[from], level);
    }
    const int edges1 = b.sum(1, high[1], -1, low[1]);
    const int edges2 = b.mean(edges1, 2, 1);
    const int edges3 = b.mean(edges2, 3, 1);
    const int edges5 = b.mean(edges3, 5, 1);
    const int sharpest = b.greatest(edges1, 3, 2);

    // Tones are measured against their range nearby, or far around, and a share of the page's.
    const int near_low = b.least(low[3], 3, 1);
    const int near_high = b.greatest(high[3], 3, 1);
    const int range = b.mean(b.sum(3, near_high, -1, near_low), 3, 1);
    const int near = b.sum(3, range, 0.25F, page);
    const int far_low = b.least(low[5], 5, 2);
    const int far_high = b.greatest(high[5], 5, 2);
    const int far = b.sum(5, b.sum(5, far_high, -1, far_low), 0.25F, page);
    for (int level = 0; level <= 2; ++level)
      view[level] = b.quotient(level, tone[level], tone[3], near);
    for (int level = 3; level <= 5; ++level)
      view[level] = b.quotient(level, tone[level], tone[6], far);

    // The ground, if ink is dark and if it is light.
    const int closing = b.mean(b.least(b.greatest(tone[2], 3, 4), 3, 2), 3, 1);
    const int opening = b.mean(b.greatest(b.least(tone[2], 3, 4), 3, 2), 3, 1);
    busy = b.quotient(2, edges2, -1, page);
    activity = b.quotient(3, range, -1, far);
    texture = b.quotient(3, edges3, -1, far);
    context = {b.quotient(2, b.least(low[2], 2, 1), tone[3], near),
               b.quotient(2, b.greatest(high[2], 2, 1), tone[3], near),
               b.quotient(3, closing, tone[3], near),
               b.quotient(3, opening, tone[3], near),
               b.quotient(3, range, -1, near),
               b.quotient(3, sharpest, -1, near),
               b.quotient(3, edges3, -1, near),
               activity,
               view[3],
               tone[3],
               page};
    wider = {b.quotient(3, near_low, tone[3], near),
             b.quotient(3, near_high, tone[3], near),
             b.quotient(3, b.least(edges3, 3, 2), -1, near),
             b.quotient(5, far_low, tone[6], far),
             b.quotient(5, far_high, tone[6], far),
             b.quotient(5, edges5, -1, far),
             b.quotient(5, b.mean(sharpest, 5, 2), -1, far),
             b.quotient(5, page, -1, far),
             view[4],
             view[5],
             tone[6]};
  }

  std::array<int, 8> tone{};  ///< means of the grey page
  std::array<int, 6> view{};  ///< the same, less the local mean, over the local contrast
  int busy, activity, texture;
  std::vector<int> context, wider;  ///< read only at the centre
};

}  // namespace

Recipe::Recipe(std::uint64_t seed) : last{{}, mlp::product_network({1, 1})} {
  using enum Truth;
  Builder b(*this, seed);
  const Views v(b);
  busy = v.busy;
  activity = v.activity;

  // Strokes, and the look of a picture, in cells of 2 pixels.
  const int dark = b.stage(1,
                           Taps()
                               .square(v.view[0], -1, 2)
                               .rings(v.view[1], {1, 2, 3})
                               .rings(v.view[2], {2, 3, 5})
                               .cross(v.activity, 3)
                               .cross(v.view[3], 4)
                               .centres(v.context)
                               .centres(v.wider)
                               .centres({v.busy, v.texture}),
                           {60, 48}, {dark_stroke, light_stroke, picture});
  const int light = dark + 1;
  fine_ink = b.sum(1, dark, 1, light);

  // Thick strokes, polarity and pictures, in cells of 8.
  const std::array pooled{b.mean(dark, 3), b.mean(light, 3), b.mean(dark + 2, 3)};
  Taps around;
  around.rings(v.view[3], {1, 2, 3}).rings(v.view[4], {2, 3}).rings(v.view[5], {2, 3});
  around.rings(v.activity, {1, 3}).rings(v.texture, {0, 2}).centres(v.context).centres(v.wider);
  for (const int plane : pooled) {
    around.rings(plane, {0, 1}).rings(b.mean(plane, 4), {1, 2}).rings(b.mean(plane, 5), {0, 2});
  }
  const int coarse = b.stage(3, around, {120, 60}, {stroke, reversed, picture});

  // The same again, from further around, in cells of 16: letters, panels and pictures as wholes.
  Taps wide;
  for (int plane = coarse; plane < coarse + 3; ++plane) {
    wide.rings(b.mean(plane, 4), {0, 1, 2}).rings(b.mean(plane, 5), {2, 3, 4});
  }
  wide.rings(v.view[4], {1, 2, 3})
      .rings(v.view[5], {2, 3, 4})
      .rings(v.tone[5], {2, 4})
      .rings(v.tone[6], {4})
      .rings(v.tone[7], {0, 1});
  wide.square(v.view[3], 0, 1).centres(v.context).centres(v.wider);
  const int whole = coarse_ink = b.stage(4, wide, {120, 60}, {stroke, reversed, picture});
  preprocessing.pictures = whole + 2;

  last = b.network(
      Taps()
          .square(v.view[0], -2, 2)
          .rings(v.view[0], {3})
          .rings(v.view[1], {2})
          .cross(v.view[1], 3)
          .rings(fine_ink, {0, 1})
          .cross(fine_ink, 2)
          .cross(fine_ink, 4)
          .cross(coarse, 1)
          .centres(v.context)
          .centres({light, dark + 2, coarse, coarse + 1, coarse + 2, whole, whole + 1, whole + 2,
                    v.view[4], v.view[5], pooled[0], b.mean(pooled[0], 5, 2), v.wider[0],
                    v.wider[1], v.wider[3], v.wider[4], v.wider[6], v.wider[7], v.busy}),
      {60, 36}, {stroke});
}

}  // namespace texelnet::ink
