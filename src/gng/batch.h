#pragma once

#include "gng/graph.h"
#include "gng/hilbert.h"

namespace texelnet::gng {

/// What a round of batch mode learns about one node. All is in fixed point, so the order of the
/// points changes nothing, and every back end grows the same graph.
struct Cell {
  static constexpr double position_unit = 0x1p30;

  Key count, error;
  Key furthest;  ///< the squared distance and the number of its furthest point

  TEXELNET_PORTABLE static Key fixed(float coordinate) {
    return Key(static_cast<long long>(double(coordinate) * position_unit));
  }

  /// `unit` takes the mean of the last round to 2¹⁶.
  TEXELNET_PORTABLE static Key fixed_error(float squared_distance, double unit) {
    return Key(fmin(ceil(double(squared_distance) * unit), 0x1p32));
  }

  /// A node with one point has nothing to split.
  TEXELNET_PORTABLE Key split_error() const { return count > 1 ? error : 0; }

  TEXELNET_PORTABLE float mean(Key sum) const {
    return float(double(static_cast<long long>(sum)) / double(count) / position_unit);
  }

  /// A node splits along the line to its furthest point.
  TEXELNET_PORTABLE static void split(float* node, float* fresh, const float* point,
                                      int dimensions) {
    for (int i = 0; i < dimensions; ++i) {
      fresh[i] = moved(node[i], point[i], 0.25F);
      node[i] = moved(node[i], point[i], -0.25F);
    }
  }
};

/// Points and nodes on a device, for batch mode. The points are in the order of their Hilbert
/// codes, over at most three dimensions and 16 bits each, so that every n-th of them is an even
/// sample.
class BatchEngine {
 public:
  static constexpr int point_bits = 16;

  virtual ~BatchEngine() = default;

  struct Sample {
    int first, step, count;
    double error_unit;
  };
  struct Totals {
    Key error;
    int splittable;  ///< nodes that have an error
  };

  /// Moves each node to the mean of its points in the sample.
  virtual Totals move(const Sample& sample) = 0;

  /// Splits the nodes with the greatest errors in the last move. New nodes go at the end.
  virtual void split(int count) = 0;

  virtual Points nodes() = 0;

  /// Joins the two nearest nodes of every point.
  virtual std::vector<Edge> edges() = 0;
};

}  // namespace texelnet::gng
