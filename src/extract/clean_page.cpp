#include "extract/clean_page.h"

#include <cmath>

#include "extract/score.h"

namespace texelnet::extract {
namespace {

constexpr int fringe =
    3;  ///< pixels around a stroke that keep their tone; the next ones are ground
constexpr Index cell = 8;

/// How dark the strongest ink nearby becomes: a little past black, for its noise.
constexpr float stroke_darkness = 1.05F;

/// What the model has marked stays visible, and the paper's grain does not.
constexpr float least_stroke = 0.1F, least_fringe = 0.03F;

/// 0 on strokes, then the steps to the nearest one, up to `fringe` + 2.
GreyImage distances(GreyView mask) {
  const Index width = mask.columns();
  GreyImage steps(mask.rows(), width);
  for (Index y = 0; y < mask.rows(); ++y) {
    std::ranges::transform(mask.row(y), &steps(y, 0),
                           [](std::uint8_t tone) { return is_text(tone) ? 0 : fringe + 2; });
  }
  std::vector<std::uint8_t> least(width + 2, fringe + 2);
  for (int round = 0; round <= fringe; ++round) {
    for (Index y = 0; y < steps.rows(); ++y) {
      const std::uint8_t* above = &steps.view().clamped(y - 1, 0);
      const std::uint8_t* below = &steps.view().clamped(y + 1, 0);
      std::uint8_t* own = &steps(y, 0);
      std::uint8_t* column = least.data();
      for (Index x = 0; x < width; ++x)
        column[x + 1] = std::min(std::min(above[x], own[x]), below[x]);
      for (Index x = 0; x < width; ++x) {
        own[x] = std::min<std::uint8_t>(
            own[x], std::min(std::min(column[x], column[x + 1]), column[x + 2]) + 1);
      }
    }
  }
  return steps;
}

struct Sample {
  int sum = 0, count = 0, low = 255, high = 0;

  void add(const Sample& other) {
    sum += other.sum;
    count += other.count;
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  float mean() const { return float(sum) / float(count); }
};

struct Tones {
  Sample ink, ground;
};

/// Of the cells within one of (x, y); further out if they hold no ground, as inside a headline.
Tones tones_around(const Matrix<Tones>& cells, Index x, Index y) {
  Tones sums;
  for (Index reach = 1; reach <= 3 && sums.ground.count < 8; ++reach) {
    for (Index dy = -reach; dy <= reach; ++dy) {
      for (Index dx = -reach; dx <= reach; ++dx) {
        sums.ink.add(cells.view().clamped(y + dy, x + dx).ink);
        sums.ground.add(cells.view().clamped(y + dy, x + dx).ground);
      }
    }
  }
  return sums;
}

/// The ground at a cell, and the step from there to its strongest ink; 0 with either unknown.
struct Level {
  float ground = 0, step = 0;
  int weight = 0;  ///< the cell's own pixels of ink
};

Matrix<Level> find_levels(GreyView scan, GreyView steps) {
  Matrix<Tones> cells(divide_up(scan.rows(), cell), divide_up(scan.columns(), cell));
  for (Index y = 0; y < scan.rows(); ++y) {
    for (Index x = 0; x < scan.columns(); ++x) {
      if (steps(y, x) == 0)
        cells(y / cell, x / cell).ink.add({scan(y, x), 1, scan(y, x), scan(y, x)});
      if (steps(y, x) == fringe + 1)
        cells(y / cell, x / cell).ground.add({scan(y, x), 1, scan(y, x), scan(y, x)});
    }
  }
  Matrix<Level> levels(cells.rows(), cells.columns());
  for (Index i = 0; i < cells.size(); ++i) {
    const auto [ink, ground] = tones_around(cells, i % cells.columns(), i / cells.columns());
    if (ink.count == 0 || ground.count == 0) continue;
    const int strongest = ink.mean() < ground.mean() ? ink.low : ink.high;
    levels.values()[i] = {ground.mean(), float(strongest) - ground.mean(),
                          cells.values()[i].ink.count};
  }
  return levels;
}

/// From a tone less its ground to darkness. Letters of one word share about one gain, so that thin
/// strokes stay lighter than thick ones; the sign is the cell's own.
float gain_at(MatrixView<const Level> levels, Index x, Index y) {
  constexpr Index reach = 4;
  constexpr float most_paling = 1.6F;  // of faint text, by strong text beside it
  const float own = levels(y, x).step;
  if (std::abs(own) < 1) return 0;
  float sum = std::abs(own);
  int weight = 1;
  for (Index dy = -reach; dy <= reach; ++dy) {
    for (Index dx = -reach; dx <= reach; ++dx) {
      const Level& level = levels.clamped(y + dy, x + dx);
      sum += std::abs(level.step) * float(level.weight);
      weight += level.weight;
    }
  }
  return stroke_darkness /
         std::copysign(std::min(sum / float(weight), most_paling * std::abs(own)), own);
}

}  // namespace

GreyImage clean_page(GreyView scan, GreyView mask) {
  GreyImage page = distances(mask);
  const Matrix<Level> levels = find_levels(scan, page);
  for (Index i = 0; i < levels.size(); ++i) {
    const Index left = i % levels.columns() * cell;
    const Index top = i / levels.columns() * cell;
    const float gain = gain_at(levels, left / cell, top / cell);
    for (Index y = top; y < std::min(top + cell, page.rows()); ++y) {
      for (Index x = left; x < std::min(left + cell, page.columns()); ++x) {
        const int steps = page(y, x);
        float darkness = steps == 0 ? 1 : 0;
        if (gain != 0 && steps <= fringe)
          darkness = (float(scan(y, x)) - levels.values()[i].ground) * gain;
        darkness = steps == 0                ? std::max(darkness, least_stroke)
                   : darkness < least_fringe ? 0
                                             : darkness;
        page(y, x) = std::uint8_t(255.5F - 255 * std::min(darkness, 1.0F));
      }
    }
  }
  return page;
}

}  // namespace texelnet::extract
