#pragma once

#include <cmath>
#include <vector>

#include "core/portable.h"

namespace texelnet::som {

/// The units of a map, numbered row by row. In a hexagonal grid, odd rows lie half a unit to the
/// right and rows are √3/2 apart, so that a unit has six neighbours at distance 1.
struct Grid {
  int width = 1, height = 1;
  bool hexagonal = false;
  bool toroid = false;  ///< opposite edges meet

  TEXELNET_PORTABLE int units() const { return width * height; }

  TEXELNET_PORTABLE float shift(int y) const { return hexagonal && y % 2 == 1 ? 0.5F : 0; }

  /// Between places `across` units and `down` rows apart. Exact, so that a cut-off is too.
  TEXELNET_PORTABLE float squared_span(float across, int down) const {
    float x = fabsf(across);
    float y = fabsf(float(down));
    if (toroid) {
      x = fminf(x, float(width) - x);
      y = fminf(y, float(height) - y);
    }
    return x * x + (hexagonal ? 0.75F : 1) * y * y;
  }

  TEXELNET_PORTABLE float squared_distance(int a, int b) const {
    const int row_a = a / width;
    const int row_b = b / width;
    return squared_span(float(a % width - b % width) + shift(row_a) - shift(row_b), row_a - row_b);
  }

  /// Within 1.5: the eight units around a square, or the six around a hexagon.
  TEXELNET_PORTABLE bool adjacent(int a, int b) const { return squared_distance(a, b) <= 2.25F; }

  /// The adjacent units, each once, without `unit` itself.
  std::vector<int> neighbours(int unit) const;

  bool operator==(const Grid&) const = default;
};

/// How strongly the row that one unit wins pulls on another unit.
struct Neighbourhood {
  bool bubble = false;  ///< 1 within the radius, in place of a Gaussian
  bool cut_off = true;  ///< the Gaussian is 0 past the radius
  float sigma = 0.5F;   ///< as a share of the radius

  /// At one radius. All take a squared distance on the grid.
  struct At {
    float squared_reach, decay;

    TEXELNET_PORTABLE bool reaches(float span) const { return span <= squared_reach; }
    TEXELNET_PORTABLE float falloff(float span) const { return expf(-decay * span); }
    TEXELNET_PORTABLE float weight(float span) const { return reaches(span) ? falloff(span) : 0; }

    /// No fewer than on either kind of grid.
    TEXELNET_PORTABLE int rows_reached() const {
      return int(fminf(1.16F * sqrtf(squared_reach), 1e6F));
    }
  };

  /// Even an uncut Gaussian ends at ten deviations, before its sums turn denormal.
  TEXELNET_PORTABLE At at(float radius) const {
    if (bubble) return {radius * radius, 0};
    const float deviation = fmaxf(sigma * radius, 1e-6F);
    const float reach = cut_off ? fminf(radius, 10 * deviation) : 10 * deviation;
    return {reach * reach, 0.5F / (deviation * deviation)};
  }
};

/// A value that falls during training, by somoclu's formulas. The linear form ends on `last`, and
/// the exponential form one step short of it.
struct Cooling {
  float first = 1, last = 1;
  bool exponential = false;

  TEXELNET_PORTABLE float at(Index step, Index steps) const {
    if (step == 0) return first;
    if (exponential) return first * powf(last / first, float(step) / float(steps));
    return last + (first - last) * float(steps - 1 - step) / float(steps - 1);
  }
};

}  // namespace texelnet::som
