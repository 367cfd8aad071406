#include "extract/grey_page.h"

#include "extract/clean_page.h"
#include "extract/score.h"

namespace texelnet::extract {
namespace {

constexpr Index channel_block = 32;

/// The channel in which the marks of a block differ most from their ground; -1 if grey will do.
int best_channel(MatrixView<const Rgb> colour, GreyView mask) {
  struct Sum {
    std::array<unsigned, 3> tones{};
    unsigned count = 0;
  };
  std::array<Sum, 2> sums;  // of the ground and of the marks
  for (Index y = 0; y < mask.rows(); y += 2) {
    for (Index x = 0; x < mask.columns(); ++x) {
      Sum& sum = sums[std::size_t(is_text(mask(y, x)))];
      for (int c = 0; c < 3; ++c) sum.tones[c] += colour(y, x)[c];
      ++sum.count;
    }
  }
  if (sums[0].count == 0 || sums[1].count == 0) return -1;
  std::array<int, 3> steps{};
  std::array<int, 2> greys{};
  for (int side = 0; side < 2; ++side) {
    const auto mean = [&](int c) { return sums[side].tones[c] / sums[side].count; };
    greys[side] = io::luma(mean(0), mean(1), mean(2));
    for (int c = 0; c < 3; ++c) steps[c] = std::abs(steps[c] - int(mean(c)));
  }
  const auto* widest = std::ranges::max_element(steps);
  constexpr int least_step = 24;
  return *widest > std::max(3 * std::abs(greys[0] - greys[1]), least_step)
             ? int(widest - steps.data())
             : -1;
}

/// Where ink and ground differ in hue but hardly in brightness, one channel stands in for grey.
void redo_hues(const ColourImage& colour, GreyView mask, GreyImage& page) {
  std::array<GreyImage, 3> cleaned;
  for (Index y = 0; y < page.rows(); y += channel_block) {
    for (Index x = 0; x < page.columns(); x += channel_block) {
      const Rect block{x, y, std::min(channel_block, page.columns() - x),
                       std::min(channel_block, page.rows() - y)};
      const int channel = best_channel(colour.view().block(block), mask.block(block));
      if (channel < 0) continue;
      if (cleaned[channel].empty()) {
        GreyImage tones(page.rows(), page.columns());
        std::ranges::transform(colour.values(), tones.values().begin(),
                               [&](const Rgb& pixel) { return pixel[channel]; });
        cleaned[channel] = clean_page(tones, mask);
      }
      copy(cleaned[channel].view().block(block), page.view().block(block));
    }
  }
}

}  // namespace

GreyImage grey_page(const PageResult& page) {
  GreyImage with_doubts = page.doubts;
  for (Index i = 0; i < with_doubts.size(); ++i) with_doubts.values()[i] &= page.mask.values()[i];
  const GreyImage& kept = with_doubts.empty() ? page.mask : with_doubts;
  GreyImage grey = clean_page(page.scan.grey, kept);
  if (!page.scan.colour.empty()) redo_hues(page.scan.colour, kept, grey);
  return grey;
}

}  // namespace texelnet::extract
