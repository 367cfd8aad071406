#pragma once

#include <vector_types.h>

#include <bit>

#include "graph/plan.h"

/// What the kernels of a graph are told about its planes. A quad is four neighbouring channels of
/// one cell, and is the unit that a thread loads, works on and stores.
namespace texelnet::cuda::passes {

/// Divides a number from 0 to 2^31 - 1 by a multiplication and a shift (Granlund and Montgomery).
struct Divider {
  Divider() = default;
  explicit Divider(int by)
      : divisor(by),
        shift(int(std::bit_width(unsigned(by - 1)))),
        multiplier(unsigned((((Index{1} << shift) - by) << 32) / by + 1)) {}

  int divisor = 1, shift = 0;
  unsigned multiplier = 1;
};

/// A cell is one float, or else quads of floats or of halves. Channels that only pad it are zero.
enum class Format { single, floats, halves };

struct Region {
  int left, top, width, height;
  bool operator==(const Region&) const = default;
};

/// The region of a plane in the device's memory, cell after cell.
struct StoredPlane {
  char* data;
  Format format;
  int channels, quads, cell_bytes;
  Region region;

  Index bytes() const { return Index{region.width} * region.height * cell_bytes; }
};

struct Axis {
  graph::AxisMap map;
  Divider divider;   ///< by `map.divisor`
  float reciprocal;  ///< of the same
};

/// A `graph::Filter`, or none if each cell is read as it is.
enum class Sampling { none, nearest, linear };

/// A plane as a pass reads it.
struct alignas(16) PlaneReader {
  StoredPlane plane;
  Axis x, y;
  Sampling sampling;
};

struct alignas(16) DeviceStep {
  graph::Function function;
  int reader;               ///< the operand's number among the job's readers, or -1
  const float4* constants;  ///< one for each quad, or null
};

/// A `graph::Window` in numbers.
struct AxisWindow {
  int taps, stride, dilation, start;

  /// The cells that the windows of `count` neighbouring cells reach over.
  int span(int count) const { return (count - 1) * stride + (taps - 1) * dilation + 1; }
};

}  // namespace texelnet::cuda::passes
