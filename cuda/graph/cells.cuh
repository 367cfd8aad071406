#pragma once

#include "cuda/graph/instructions.cuh"
#include "cuda/graph/planes.h"

/// Reading and writing planes. A thread works on several cells at once, so that their loads are in
/// flight together, and so that each choice of format or filter is made once for all of them.
namespace texelnet::cuda::passes {

struct Division {
  int quotient, remainder;
};

__device__ inline Division divide(int number, const Divider& by) {
  const int quotient = int((__umulhi(number, by.multiplier) + number) >> by.shift);
  return {quotient, number - quotient * by.divisor};
}

/// The cells where some columns and rows cross. Cell i is in row i / Columns.
template <int Columns, int Rows = 4>
struct Cells {
  static constexpr int rows = Rows, count = Columns * rows;
  int x[Columns], y[rows];

  __device__ int column(int i) const { return x[i % Columns]; }
  __device__ int row(int i) const { return y[i / Columns]; }
};

__device__ inline bool contains(const Region& region, int x, int y) {
  return unsigned(x - region.left) < unsigned(region.width) &&
         unsigned(y - region.top) < unsigned(region.height);
}

template <class Function>
__device__ float4 combine(float4 a, float4 b, Function f) {
  return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w)};
}

__device__ inline float4 splat(float value) { return {value, value, value, value}; }

/// sum + a · b
__device__ inline float4 multiply_add(float4 a, float4 b, float4 sum) {
  return {fmaf(a.x, b.x, sum.x), fmaf(a.y, b.y, sum.y), fmaf(a.z, b.z, sum.z),
          fmaf(a.w, b.w, sum.w)};
}

/// Adds the product of a quad and a matrix, whose row k holds the weights of channel k.
__device__ inline float4 multiply_add(float4 quad, const float4 (&matrix)[4], float4 sum) {
  sum = multiply_add(splat(quad.x), matrix[0], sum);
  sum = multiply_add(splat(quad.y), matrix[1], sum);
  sum = multiply_add(splat(quad.z), matrix[2], sum);
  return multiply_add(splat(quad.w), matrix[3], sum);
}

/// Where a cell lies in the stored region. A tile may hang over that region, so this also takes
/// cells that the plan never reads, and gives some stored cell for them.
__device__ inline graph::Sample locate(const Axis& axis, int u) {
  const graph::AxisMap& map = axis.map;
  const Division place = divide(max(map.scale * u + map.offset, 0), axis.divider);
  const int first = min(max(place.quotient - map.origin, 0), map.stored - 1);
  return {first, min(first + 1, map.stored - 1), place.remainder * axis.reciprocal};
}

/// `AxisMap::bordered` with no branch.
__device__ inline int bordered(const Axis& axis, int u, graph::Border border) {
  const int last = axis.map.length - 1;
  const int mirrored = border == graph::Border::reflect ? max(-u, min(u, 2 * last - u)) : u;
  const int inside = min(max(mirrored, 0), last);
  return border == graph::Border::zero && inside != u ? -1 : inside;
}

/// Element `number` of every cell of a plane, where an element is a `T`.
template <class T>
class Elements {
 public:
  __device__ Elements(const StoredPlane& plane, unsigned number)
      : first_(advanced(plane.data, number, sizeof(T))), stride_(plane.cell_bytes) {}

  __device__ T* at(unsigned cell) const {
    return reinterpret_cast<T*>(advanced(first_, cell, stride_));
  }

 private:
  char* first_;
  unsigned stride_;
};

/// Takes the numbers of cells in the stored region. A plane of one channel gives it in all four
/// places, whichever quad is asked for.
template <int Count>
__device__ void load(const StoredPlane& plane, const int (&cells)[Count], int quad,
                     float4 (&values)[Count]) {
  const auto load_each = [&](auto elements, auto widen) {
#pragma unroll
    for (int i = 0; i < Count; ++i) values[i] = widen(*elements.at(cells[i]));
  };
  if (plane.format == Format::halves) {
    load_each(Elements<uint2>(plane, quad), [](uint2 bits) {
      const float2 low = __half22float2(reinterpret_cast<const __half2&>(bits.x));
      const float2 high = __half22float2(reinterpret_cast<const __half2&>(bits.y));
      return float4{low.x, low.y, high.x, high.y};
    });
  } else if (plane.format == Format::floats) {
    load_each(Elements<float4>(plane, quad), [](float4 value) { return value; });
  } else {
    load_each(Elements<float>(plane, 0), [](float value) { return splat(value); });
  }
}

/// Reads a column through the linear filter. Cells between the same two stored rows share them.
template <int Rows>
__device__ void read_linear(const PlaneReader& reader, int x, const int (&y)[Rows], int quad,
                            float4 (&values)[Rows]) {
  const auto blend = [](float4 a, float4 b, float weight) {
    return combine(a, b, [=](float from, float to) { return fmaf(weight, to - from, from); });
  };
  const graph::Sample u = locate(reader.x, x);
  const Axis down = reader.y;
  const StoredPlane plane = reader.plane;
  const auto across = [&](int row) {
    const int first = row * plane.region.width;
    float4 pair[2];
    load(plane, {first + u.first, first + u.second}, quad, pair);
    return blend(pair[0], pair[1], u.weight);
  };
  int loaded = -1;
  float4 upper{}, lower{};
#pragma unroll
  for (int i = 0; i < Rows; ++i) {
    const graph::Sample v = locate(down, y[i]);
    if (v.first != loaded) upper = across(v.first), lower = across(v.second);
    loaded = v.first;
    values[i] = blend(upper, lower, v.weight);
  }
}

/// The numbers of the stored cells that a reader with no linear filter reads.
template <int Columns, int Rows>
__device__ void find_stored(const PlaneReader& reader, const Cells<Columns, Rows>& cells,
                            int (&stored)[Columns * Rows]) {
  const auto find = [&](auto place) {
#pragma unroll
    for (int i = 0; i < cells.count; ++i) {
      stored[i] =
          place(reader.y, cells.row(i)) * reader.x.map.stored + place(reader.x, cells.column(i));
    }
  };
  if (reader.sampling == Sampling::nearest) {
    find([](const Axis& axis, int u) { return locate(axis, u).first; });
  } else {
    find([](const Axis& axis, int u) {
      return int(min(unsigned(u - axis.map.origin), axis.map.stored - 1u));
    });
  }
}

template <int Columns, int Rows>
__device__ void read(const PlaneReader& reader, const Cells<Columns, Rows>& cells, int quad,
                     float4 (&values)[Columns * Rows]) {
  if (reader.sampling == Sampling::linear) {
#pragma unroll
    for (int x = 0; x < Columns; ++x) {
      float4 column[Rows];
      read_linear(reader, cells.x[x], cells.y, quad, column);
#pragma unroll
      for (int y = 0; y < Rows; ++y) values[y * Columns + x] = column[y];
    }
  } else {
    int stored[cells.count];
    find_stored(reader, cells, stored);
    load(reader.plane, stored, quad, values);
  }
}

/// A column of cells that may lie outside their plane, with the border applied.
struct Taps : Cells<1> {
  __device__ Taps(const PlaneReader& reader, graph::Border border, const Cells<1>& cells) {
    x[0] = bordered(reader.x, cells.x[0], border);
#pragma unroll
    for (int i = 0; i < rows; ++i) y[i] = bordered(reader.y, cells.y[i], border);
  }

  __device__ bool on_zero_border(int i) const { return (x[0] | y[i]) < 0; }

  __device__ void read(const PlaneReader& reader, int quad, float4 (&values)[4],
                       float outside = 0) const {
    passes::read(reader, *this, quad, values);
#pragma unroll
    for (int i = 0; i < rows; ++i) values[i] = on_zero_border(i) ? splat(outside) : values[i];
  }
};

/// Clears the channels that only pad a quad, where a step may have left anything.
template <int Count>
__device__ void clear_padding(float4 (&values)[Count], int quad, int channels) {
  const int used = channels - 4 * quad;
  if (used >= 4) return;
#pragma unroll
  for (float4& value : values)
    value = {used > 0 ? value.x : 0, used > 1 ? value.y : 0, used > 2 ? value.z : 0, 0};
}

/// Stores an element of those cells that lie in `part` of the plane's region.
template <class T, int Columns, int Rows>
__device__ void store(const StoredPlane& plane, const Region& part,
                      const Cells<Columns, Rows>& cells, int number,
                      const T (&values)[Columns * Rows]) {
  const Elements<T> elements(plane, number);
  const Region& region = plane.region;
  const int first = (cells.y[0] - region.top) * region.width + cells.x[0] - region.left;
#pragma unroll
  for (int i = 0; i < cells.count; ++i) {
    const int cell =
        first + (cells.row(i) - cells.y[0]) * region.width + (cells.column(i) - cells.x[0]);
    store_if(contains(part, cells.column(i), cells.row(i)), elements.at(cell), values[i]);
  }
}

__device__ inline uint2 pack_quad(float4 value) {
  return {pack_half2(value.x, value.y), pack_half2(value.z, value.w)};
}

/// Converts and stores quads, and notices any value that a half cannot hold.
class Writer {
 public:
  __device__ uint2 to_halves(float4 value) { return watched(pack_quad(value)); }

  __device__ unsigned add_halves(unsigned a, unsigned b) { return watched(sum_of_pairs(a, b)); }

  /// Cells outside `part` become zero, and the others are checked.
  template <int Columns, int Rows>
  __device__ void admit(const Region& part, const Cells<Columns, Rows>& cells,
                        uint2 (&halves)[Columns * Rows]) {
#pragma unroll
    for (int i = 0; i < cells.count; ++i)
      halves[i] = watched(contains(part, cells.column(i), cells.row(i)) ? halves[i] : uint2{});
  }

  /// Stores a quad of those cells that lie in `part` of the plane's region.
  template <int Columns, int Rows>
  __device__ void write(const StoredPlane& plane, const Region& part,
                        const Cells<Columns, Rows>& cells, int quad,
                        const float4 (&values)[Columns * Rows]) {
    if (plane.format == Format::halves) {
      uint2 halves[cells.count];

#pragma unroll
      for (int i = 0; i < cells.count; ++i) halves[i] = pack_quad(values[i]);
      admit(part, cells, halves);
      store(plane, part, cells, quad, halves);
    } else if (plane.format == Format::floats) {
      store(plane, part, cells, quad, values);
    } else {
      float singles[cells.count];
#pragma unroll
      for (int i = 0; i < cells.count; ++i) singles[i] = values[i].x;
      store(plane, part, cells, 0, singles);
    }
  }

  __device__ void report(int* overflowed) const {
    const float2 probe = __half22float2(probe_);
    if (probe.x + probe.y != 0) *overflowed = 1;
  }

 private:
  /// Infinity times zero is NaN, which then stays in the probe.
  __device__ unsigned watched(unsigned pair) {
    probe_ = __hfma2(reinterpret_cast<const __half2&>(pair), __floats2half2_rn(0, 0), probe_);
    return pair;
  }

  __device__ uint2 watched(uint2 quad) { return {watched(quad.x), watched(quad.y)}; }

  __half2 probe_ = __floats2half2_rn(0, 0);
};

}  // namespace texelnet::cuda::passes
