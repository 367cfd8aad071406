#include "gng/scan.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gng/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texelnet::gng::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

Winners scan_blocks(const float* cells, int count, int dimensions, const float* point) {
  constexpr hn::CappedTag<float, 16> floats;
  constexpr Index lanes = hn::MaxLanes(floats);
  constexpr Index vectors = Scan::block / lanes;
  Winners winners;
  for (int first = 0; first < count; first += Scan::block) {
    hn::Vec<decltype(floats)> sums[vectors];
#pragma GCC unroll 8
    for (Index i = 0; i < vectors; ++i) sums[i] = hn::Zero(floats);
    for (int x = 0; x < dimensions; ++x, cells += Scan::block) {
#pragma GCC unroll 8
      for (Index i = 0; i < vectors; ++i) {
        const auto gap = hn::Set(floats, point[x]) - hn::LoadU(floats, cells + i * lanes);
        sums[i] = sums[i] + gap * gap;
      }
    }
    auto least = sums[0];
#pragma GCC unroll 8
    for (Index i = 1; i < vectors; ++i) least = hn::Min(least, sums[i]);
    if (hn::AllFalse(floats, least < hn::Set(floats, value_of(winners.second)))) continue;
    std::array<float, Scan::block> squares{};
#pragma GCC unroll 8
    for (Index i = 0; i < vectors; ++i) hn::StoreU(sums[i], floats, &squares[i * lanes]);
    for (int i = 0; i < Scan::block; ++i) {
      if (squares[i] < value_of(winners.second)) winners.offer(make_key(squares[i], first + i));
    }
  }
  return winners;
}

}  // namespace texelnet::gng::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texelnet::gng {

HWY_EXPORT(scan_blocks);

Scan::Scan(const float* cells, int capacity, int dimensions)
    : cells_(cells),
      dimensions_(dimensions),
      blocks_(Index{divide_up(capacity, block)} * dimensions, block, nowhere) {
  for (int node = 0; node < capacity; ++node) {
    if (cells[Index{node} * stride_of(dimensions)] != nowhere) moved(node);
  }
}

Winners Scan::nearest(const float* point) const {
  return HWY_DYNAMIC_DISPATCH(scan_blocks)(blocks_.values().data(), used_, dimensions_, point);
}

void Scan::moved(int node) {
  const float* position = cells_ + Index{node} * stride_of(dimensions_);
  for (int x = 0; x < dimensions_; ++x)
    blocks_(Index{node / block} * dimensions_ + x, node % block) = position[x];
  used_ = std::max(used_, node + 1);
}

}  // namespace texelnet::gng
#endif
