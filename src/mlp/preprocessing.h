#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "mlp/network.h"

namespace texelnet::mlp {

/// Grey as the network sees it, from -1 (black) to just under 1. It is centred, which keeps sums
/// small, and exact in fp16.
TEXELNET_PORTABLE constexpr float grey_value(std::uint8_t grey) { return float(grey) / 128 - 1; }

/// How a plane is made. `a`, `b` and `c` are earlier planes; one that is left out counts as zero.
/// shaders/staged/fill.glsl relies on the order.
enum class Operation {
  grey,      ///< `grey_value` of each pixel
  contrast,  ///< one number for the whole page: `page_contrast` / 128
  mean,      ///< these three pool the cells of `a` under a cell, and `radius` more on each side
  least,
  greatest,
  sum,       ///< a + weight · b
  quotient,  ///< (a − b) / (|c| + weight)
  network,   ///< the next output of a stage
};

/// An image of floats. A cell of level n covers 2ⁿ × 2ⁿ pixels.
struct Plane {
  static constexpr int max_level = 7;
  static constexpr int page_level = 15;  ///< of `Operation::contrast`, which has a single cell

  Operation operation = Operation::grey;
  int level = 0;
  std::array<int, 3> of{-1, -1, -1};  ///< a, b and c
  int radius = 0;
  float weight = 0;
  bool operator==(const Plane&) const = default;
};

/// One input of a network: a plane, read at an offset in its own cells. y grows downwards, and
/// positions off the page read the nearest cell on it. A coarser plane is read bilinearly; of a
/// finer one, offsets count from the first cell under the reader's.
struct Tap {
  int plane = 0, x = 0, y = 0;
  bool operator==(const Tap&) const = default;
};

/// The centre, and `radius` pixels along each of eight directions.
std::vector<Tap> star_taps(int radius);

/// A network that is run at every cell of one level. Its outputs are planes, in a row.
struct Stage {
  std::vector<Tap> taps;
  Network network;
  bool operator==(const Stage&) const = default;
};

/// What is made from a page before the last network looks at it.
struct Preprocessing {
  static constexpr int max_planes = 256, max_offset = 64, max_window = 16;

  std::vector<Plane> planes{Plane{}};
  std::vector<Stage> stages;  ///< in the order of their planes
  int pictures = -1;          ///< the plane, if any, that says how likely a cell is in a picture

  /// Whether there is nothing but the grey page.
  bool is_plain() const;

  int picture_level() const { return pictures < 0 ? 0 : planes[pictures].level; }

  /// The first plane of each stage.
  std::vector<int> stage_starts() const;

  /// What comes before stage number `stage`.
  Preprocessing before(int stage) const;

  /// How many pixels away the page can matter to a network of level 0 with these taps, contrast
  /// aside. Throws if planes, stages and taps do not fit together.
  int checked_reach(std::span<const Tap> taps) const;

  /// The side of the largest cell. Tiles start on multiples of it.
  int grain() const;

  /// Cells in all planes, for each pixel.
  double density() const;

  /// Multiply-adds in all stages, for each pixel.
  double work() const;

  bool operator==(const Preprocessing&) const = default;
};

/// `page_contrast` looks at the range of tones in blocks of this side.
constexpr int contrast_block = 8;

/// Σ range⁴ / Σ range³, rounded: the usual step from paper to ink, however little ink there is.
/// `counts` has the blocks of each range. The sums are exact, so all devices agree.
TEXELNET_PORTABLE inline int contrast_of(const unsigned* counts) {
  double cubes = 0;
  double fourths = 0;
  for (int range = 1; range < 256; ++range) {
    const double weight = double(counts[range]) * (range * range * range);
    cubes += weight;
    fourths += weight * range;
  }
  return cubes > 0 ? int(floor(fourths / cubes + 0.5)) : 0;
}

int page_contrast(GreyView page);

}  // namespace texelnet::mlp
