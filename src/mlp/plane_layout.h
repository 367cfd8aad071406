#pragma once

#include "mlp/preprocessing.h"

/// The planes of a tile, end to end in one array of floats: the *arena*. Every back end lays them
/// out alike. shaders/staged/planes.glsl mirrors the structs.
namespace texelnet::mlp {

/// Where one plane lies. A plane that was left out has no width.
struct Cells {
  int first = 0, width = 0, height = 0, level = 0;

  TEXELNET_PORTABLE int count() const { return width * height; }

  /// The cells that cover these pixels, whose corner is that of a cell.
  Rect under(const Rect& pixels) const {
    return {pixels.x >> level, pixels.y >> level, divide_up(pixels.width, 1 << level),
            divide_up(pixels.height, 1 << level)};
  }
};

struct PlacedTap {
  Cells cells;
  int x = 0, y = 0;
};

/// All that is needed to fill one plane.
struct PlaneTask {
  Cells cells, a, b, c;
  Operation operation;
  int radius;
  float weight;
};

/// Along one axis, where a cell of a finer level lies among the cells of a coarser one.
struct Between {
  TEXELNET_PORTABLE Between(int position, int levels)
      : cell((2 * position + 1 - (1 << levels)) >> (levels + 1)),
        share(float((2 * position + 1 + (1 << levels)) & ((2 << levels) - 1)) /
              float(2 << levels)) {}

  int cell;     ///< the one before it, from -1
  float share;  ///< of the way to the next
};

TEXELNET_PORTABLE inline int clamped(int position, int count) {
  const int last = count - 1;
  position = position < 0 ? 0 : position;
  return position > last ? last : position;
}

/// What a tap is for the cell (x, y) of `level`.
TEXELNET_PORTABLE inline float tap_value(const float* arena, const PlacedTap& tap, int level, int x,
                                         int y) {
  const Cells& cells = tap.cells;
  const auto at = [&](int column, int row) {
    return arena[cells.first + clamped(row + tap.y, cells.height) * cells.width +
                 clamped(column + tap.x, cells.width)];
  };
  const int levels = cells.level - level;
  if (levels <= 0) return at(x << -levels, y << -levels);
  const Between across(x, levels);
  const Between down(y, levels);
  const auto column = [&](int cell) {
    const float upper = at(cell, down.cell);
    return upper + down.share * (at(cell, down.cell + 1) - upper);
  };
  const float left = column(across.cell);
  return left + across.share * (column(across.cell + 1) - left);
}

class PlaneLayout {
 public:
  /// Planes that need none of each other, and then the stages that may follow them.
  struct Wave {
    int first_task = 0, tasks = 0;
    int most_cells = 0;  ///< in one of its planes
    std::vector<int> stages;
  };

  PlaneLayout() = default;
  PlaneLayout(const Preprocessing& preprocessing, Index width, Index height);

  /// The longest side of a tile whose arena has about this many floats at most.
  static Index max_side(const Preprocessing& preprocessing, Index floats);

  Index floats() const { return floats_; }
  const Cells& cells(int plane) const { return cells_.at(plane); }

  /// The first output of a stage. The others follow it with no gap.
  const Cells& outputs(int stage) const { return cells_.at(starts_.at(stage)); }

  const std::vector<Wave>& waves() const { return waves_; }
  const std::vector<PlaneTask>& tasks() const { return tasks_; }

  std::vector<PlacedTap> place(std::span<const Tap> taps) const;

 private:
  Index floats_ = 0;
  std::vector<Cells> cells_;
  std::vector<int> starts_;
  std::vector<Wave> waves_;
  std::vector<PlaneTask> tasks_;
};

}  // namespace texelnet::mlp
