#include "io/cloud/foreground.h"

#include "core/error.h"

namespace texelnet::io {
namespace {

template <class Test>
gng::Cloud pixels_where(GreyView image, Test test) {
  std::vector<double> places;
  for (Index y = 0; y < image.rows(); ++y) {
    for (Index x = 0; x < image.columns(); ++x) {
      if (test(y, x)) places.insert(places.end(), {double(x), double(y)});
    }
  }
  gng::Cloud cloud{{std::ssize(places) / 2, 2}};
  std::ranges::copy(places, cloud.points.values().begin());
  return cloud;
}

bool border_is_light(GreyView image, int threshold) {
  Index balance = 0;
  const auto count = [&](Index y, Index x) { balance += image(y, x) >= threshold ? 1 : -1; };
  for (const Index y : {Index{0}, image.rows() - 1}) {
    for (Index x = 0; x < image.columns(); ++x) count(y, x);
  }
  for (const Index x : {Index{0}, image.columns() - 1}) {
    for (Index y = 0; y < image.rows(); ++y) count(y, x);
  }
  return balance >= 0;
}

}  // namespace

gng::Cloud Foreground::by_tone(GreyView image) const {
  const int bar = threshold > 0 ? threshold : 128;
  const bool dark = kind == Kind::dark || (kind != Kind::light && border_is_light(image, bar));
  return pixels_where(image, [&](Index y, Index x) { return (image(y, x) < bar) == dark; });
}

gng::Cloud Foreground::by_change(GreyView image, GreyView background) const {
  if (image.rows() != background.rows() || image.columns() != background.columns()) {
    throw Error("the frames differ in size");
  }
  const int bar = threshold > 0 ? threshold : 40;
  GreyImage threes(image.rows() + 2, image.columns());  // changed pixels among three in a row
  std::vector<std::uint8_t> changed(image.columns() + 2);
  for (Index y = 0; y < image.rows(); ++y) {
    for (Index x = 0; x < image.columns(); ++x)
      changed[x + 1] = std::abs(image(y, x) - background(y, x)) > bar ? 1 : 0;
    for (Index x = 0; x < image.columns(); ++x)
      threes(y + 1, x) = changed[x] + changed[x + 1] + changed[x + 2];
  }
  return pixels_where(image, [&](Index y, Index x) {
    return threes(y, x) + threes(y + 1, x) + threes(y + 2, x) >= 5;
  });
}

GreyImage median_image(std::span<const GreyImage> images) {
  GreyImage median = images[0];
  for (const GreyImage& image : images) {
    if (image.rows() != median.rows() || image.columns() != median.columns())
      throw Error("the frames differ in size");
  }
  std::vector<std::uint8_t> tones(images.size());
  const auto middle = tones.begin() + std::ssize(tones) / 2;
  for (Index i = 0; i < median.size(); ++i) {
    std::ranges::transform(images, tones.begin(),
                           [&](const GreyImage& image) { return image.values()[i]; });
    std::nth_element(tones.begin(), middle, tones.end());
    median.values()[i] = *middle;
  }
  return median;
}

}  // namespace texelnet::io
