#include "io/image/luma.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/image/luma.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texelnet::io::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void convert_to_luma(const Rgb* pixels, Index count, std::uint8_t* tones) {
  constexpr hn::ScalableTag<std::int32_t> sums;
  constexpr hn::Rebind<std::uint8_t, decltype(sums)> bytes;
  const auto lanes = Index(hn::Lanes(sums));
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::Vec<decltype(bytes)> red;
    hn::Vec<decltype(bytes)> green;
    hn::Vec<decltype(bytes)> blue;
    hn::LoadInterleaved3(bytes, pixels[i].data(), red, green, blue);
    auto sum = hn::Set(sums, 32768);
    sum = hn::Add(sum, hn::Mul(hn::PromoteTo(sums, red), hn::Set(sums, luma_weights[0])));
    sum = hn::Add(sum, hn::Mul(hn::PromoteTo(sums, green), hn::Set(sums, luma_weights[1])));
    sum = hn::Add(sum, hn::Mul(hn::PromoteTo(sums, blue), hn::Set(sums, luma_weights[2])));
    hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<16>(sum)), bytes, tones + i);
  }
  for (; i < count; ++i) tones[i] = luma(pixels[i][0], pixels[i][1], pixels[i][2]);
}

}  // namespace texelnet::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texelnet::io {

HWY_EXPORT(convert_to_luma);

GreyImage luma_of(const ColourImage& colour) {
  GreyImage grey(colour.rows(), colour.columns());
  HWY_DYNAMIC_DISPATCH(convert_to_luma)(colour.values().data(), grey.size(), grey.values().data());
  return grey;
}

}  // namespace texelnet::io
#endif
