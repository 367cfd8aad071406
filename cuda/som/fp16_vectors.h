#pragma once

#include "cuda/som/vectors.h"
#include "data/columns.h"

/// The fp16 copies of rows and units that the tensor cores compare.
///
/// Vectors are moved to an origin among them, and scaled by a power of two. Units are negated, and
/// a last quad holds half the squared length of each side against constants on the other. So the
/// product of a row and a unit is half their squared distance, with nothing left to add.
namespace texelnet::cuda {

constexpr int row_tile = 128, unit_tile = 256;

/// The origin and the scale.
class Fp16Scaling {
 public:
  /// For training. It holds the rows, all within `reach` of their mean, and every mean of those,
  /// within a length of 2048 from the origin, which is the rows' mean.
  Fp16Scaling(const Device& device, const std::vector<data::Column>& of_rows, double reach);

  /// For searching, with rows that are not known yet. It leaves room for those 16 times as far from
  /// the units' mean as any unit; others are searched in fp32.
  Fp16Scaling(const Device& device, const std::vector<data::Column>& of_units)
      : Fp16Scaling(device, of_units, 0) {
    scale_ /= 16;
  }

  const float4* origin() const { return origin_.vectors().data; }
  float scale() const { return scale_; }

 private:
  VectorBuffer origin_;
  float scale_ = 1;
};

/// Steps of 16 halves in a vector.
constexpr int steps_of(int quads) { return divide_up(quads + 1, 4); }

/// A tile holds eight halves of each of its vectors, and then the next eight. That is how wgmma
/// reads shared memory and how mma.sync fills registers, so neither has to reorder anything.
class Fp16Vectors {
 public:
  explicit Fp16Vectors(const Device& device) : device_(&device), tiles_(device), bounds_(device) {}

  /// `bounds` then has an entry for each row. The error of a row is infinite if it has missing
  /// cells, or lies outside the scaling's range.
  void pack_rows(Vectors rows, const Fp16Scaling& scaling);

  /// `bounds` then has one entry: the greatest of all units. Within a tile, units are shuffled so
  /// that the 64 sums that a lane gets for a row are those of 64 consecutive units.
  void pack_units(Vectors units, const Fp16Scaling& scaling);

  const uint4* tiles() const { return tiles_.data(); }

  /// x is the length of the copy, and y its distance from the true vector.
  const float2* bounds() const { return bounds_.data(); }

 private:
  const Device* device_;
  Buffer<uint4> tiles_;
  Buffer<float2> bounds_;
};

}  // namespace texelnet::cuda
