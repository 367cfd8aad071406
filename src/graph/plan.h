#pragma once

#include <span>

#include "core/matrix.h"
#include "graph/graph.h"

/// A graph's geometry for one size of input, and for one tile of its output.
namespace texelnet::graph {

/// Two neighbouring cells of a plane's stored region, and the weight of the second.
struct Sample {
  int first, second;
  float weight;
};

/// A `Resampling` in numbers, with the part of the plane that is stored along this axis.
struct AxisMap {
  int length, scale, offset, divisor;
  int origin, stored;

  /// Whether cell u is the plane's cell u.
  TEXELNET_PORTABLE bool is_identity() const { return scale == divisor && offset == 0; }

  /// The cell that a tap at u reads, or -1 on a zero border.
  TEXELNET_PORTABLE int bordered(int u, Border border) const {
    if (u >= 0 && u < length) return u;
    if (border == Border::zero) return -1;
    if (border == Border::reflect) u = u < 0 ? -u : 2 * (length - 1) - u;
    return u < 0 ? 0 : u < length ? u : length - 1;
  }

  /// Where cell u, from 0 to `length` - 1, lies in the stored region. The nearest filter reads
  /// `first` alone. A plan's numbers never overflow here.
  TEXELNET_PORTABLE Sample sample(int u) const {
    const int position = scale * u + offset < 0 ? 0 : scale * u + offset;
    const int cell = position / divisor - origin;
    const int last = stored - 1;
    return {cell < last ? cell : last, cell < last ? cell + 1 : last,
            float(position % divisor) / float(divisor)};
  }
};

struct PlannedInput {
  int plane;
  Filter filter;
  AxisMap x, y;
};

struct PlannedPass {
  int number;                       ///< in the graph; it writes the region of plane `number + 1`
  int x_start, y_start;             ///< of its windows
  std::vector<PlannedInput> reads;  ///< as in `Pass::reads`
  /// For `reduce_mean`: the cells of its input that it covers along the axes that it reduces.
  Rect reduced;
};

struct PlannedPlane {
  Index width = 0, height = 0;  ///< of the whole plane
  Rect region;                  ///< the part that is stored; empty if the plan does not use it
  int buffer = -1;              ///< planes whose lifetimes do not overlap share one
};

/// Positions are those of the whole planes, so a cell has the same value in every tile.
struct Plan {
  std::vector<PlannedPlane> planes;
  std::vector<PlannedPass> passes;
  std::vector<int> given;  ///< the planes to upload; their buffers are never reused
  int output = 0;          ///< the plane to download
  int buffers = 0;

  /// Of all buffers, at four bytes a value and with channels rounded up to a multiple of four.
  Index bytes(const Graph& graph) const;
  double multiply_adds(const Graph& graph) const;
};

/// What a plan computes, if that is not the whole of the last plane from the input.
struct Tile {
  int plane = 0;
  Rect region;
  std::span<const int> known;  ///< planes that the caller has, beside the input
  /// If `plane` is a `reduce_mean`: the cells of its input to cover, in place of all.
  std::optional<Rect> reduced;
};

/// These throw if the network does not take an input of this size.
Plan make_plan(const Graph& graph, Index width, Index height);
Plan make_plan(const Graph& graph, Index width, Index height, const Tile& tile);

}  // namespace texelnet::graph
