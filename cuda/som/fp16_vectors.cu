#include "cuda/runtime/mma.cuh"
#include "cuda/som/fp16_vectors.h"
#include "cuda/som/lane_groups.cuh"

namespace texelnet::cuda {
namespace {

/// Half a squared length is high · 256 + low / 8, good to 22 bits.
constexpr float high_unit = 256, low_unit = 0.125F;
constexpr float longest_vector = 2064;  // 2048, and what rounding adds

__device__ float rounded(float value) { return __half2float(__float2half_rn(value)); }

/// A group owns a vector, or a place that pads the last tile.
template <bool Units>
__global__ void pack_kernel(LaneGroup group, Vectors vectors, const float4* origin, float scale,
                            uint2* tiles, float2* bounds) {
  constexpr int tile = Units ? unit_tile : row_tile;
  const int number = int(group.number()), within = number % tile;
  const int place = Units ? within % 64 / 2 * 8 + within / 64 * 2 + within % 2 : within;
  const int depth = 4 * divide_up(vectors.quads + 1, 4);
  const auto store = [&](int q, float4 v) {
    tiles[Index(number - within) * depth + (q / 2 * tile + place) * 2 + q % 2] = {
        pack_half2(v.x, v.y), pack_half2(v.z, v.w)};
  };

  const bool real = number < vectors.count;
  float squares = 0, errors = 0;
#pragma unroll 4
  for (int q = group.rank(); q < depth - 1; q += group.lanes) {
    float4 exact{};
    if (real && q < vectors.quads) {
      exact = add_scaled(gap<false>(__ldg(vectors[number] + q), __ldg(origin + q)),
                         Units ? -scale : scale, {});
    }
    const float4 copy{rounded(exact.x), rounded(exact.y), rounded(exact.z), rounded(exact.w)};
    squares = add_squares(copy, squares);
    errors = add_squares(gap<false>(exact, copy), errors);
    store(q, copy);
  }
  squares = group.sum(squares);
  errors = group.sum(errors);
  if (group.rank() != 0) return;

  const float high = rounded(squares / 2 / high_unit);
  const float low = (squares / 2 - high * high_unit) / low_unit;
  const float length = sqrtf(squares);
  const float error = 1.001F * sqrtf(errors) + 0x1p-23F * length;  // The centring rounds too.
  if constexpr (Units) {
    store(depth - 1, {high_unit, low_unit, real ? high : 65504, low});  // Padding is far from all.
    atomicMax(reinterpret_cast<int*>(&bounds->x), __float_as_int(length));
    atomicMax(reinterpret_cast<int*>(&bounds->y), __float_as_int(error));
  } else {
    store(depth - 1, {high, low, high_unit, low_unit});
    bounds[number] = {length, length <= longest_vector ? error : INFINITY};
  }
}

}  // namespace

Fp16Scaling::Fp16Scaling(const Device& device, const std::vector<data::Column>& of_rows,
                         double reach)
    : origin_(device) {
  const std::vector<float> mean = data::means(of_rows);
  origin_.upload(MatrixView(mean.data(), 1, std::ssize(mean), std::ssize(mean)), 0, 1);
  double squares = 0;
  for (std::size_t x = 0; x < mean.size(); ++x) {
    squares += std::pow(of_rows[x].reach(mean[x]), 2);
  }
  scale_ = std::ldexp(1.0F, 10 - std::ilogb(std::max({std::sqrt(squares), reach, 1e-30})));
}

void Fp16Vectors::pack_rows(Vectors rows, const Fp16Scaling& scaling) {
  const Index padded = round_up(rows.count, 2 * row_tile);  // for a cluster of two blocks
  tiles_.reserve(padded * 2 * steps_of(rows.quads));
  bounds_.reserve(padded);
  const LaneGroup group(rows.quads);
  launch(*device_, pack_kernel<false>, {group.blocks_for(padded), 256}, group, rows,
         scaling.origin(), scaling.scale(), reinterpret_cast<uint2*>(tiles_.data()),
         bounds_.data());
}

void Fp16Vectors::pack_units(Vectors units, const Fp16Scaling& scaling) {
  const Index padded = round_up(units.count, unit_tile);
  tiles_.reserve(padded * 2 * steps_of(units.quads));
  bounds_.reserve(1);
  bounds_.clear();
  const LaneGroup group(units.quads);
  launch(*device_, pack_kernel<true>, {group.blocks_for(padded), 256}, group, units,
         scaling.origin(), scaling.scale(), reinterpret_cast<uint2*>(tiles_.data()),
         bounds_.data());
}

}  // namespace texelnet::cuda
