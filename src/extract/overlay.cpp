#include "extract/overlay.h"

#include "extract/score.h"

namespace texelnet::extract {
namespace {

constexpr Rgb stroke_colour{217, 0, 77}, text_colour{0, 114, 178}, picture_colour{0, 158, 115};
constexpr Rgb warning_colour{230, 159, 0};

void draw_outline(ColourImage& image, const TextRegion& region, Rgb colour) {
  const std::vector<std::array<Index, 2>> corners = region.outline();
  const Index half = 1 + std::max(image.rows(), image.columns()) / 2000;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto& [a, b] = std::pair(corners[i], corners[(i + 1) % corners.size()]);
    for (Index y = std::min(a[1], b[1]) - half; y < std::max(a[1], b[1]) + half; ++y) {
      for (Index x = std::min(a[0], b[0]) - half; x < std::max(a[0], b[0]) + half; ++x) {
        image.view().clamped(y, x) = colour;
      }
    }
  }
}

}  // namespace

ColourImage draw_overlay(const PageResult& page) {
  ColourImage image(page.mask.rows(), page.mask.columns());
  for (Index i = 0; i < image.size(); ++i) {
    const auto pale = std::uint8_t(85 + 2 * page.scan.grey.values()[i] / 3);
    const bool is_doubted = !page.doubts.empty() && is_text(page.doubts.values()[i]);
    image.values()[i] = is_text(page.mask.values()[i]) ? stroke_colour
                        : is_doubted                   ? warning_colour
                                                       : Rgb{pale, pale, pale};
  }
  for (const TextRegion& region : page.regions) draw_outline(image, region, text_colour);
  for (const Rect& box : page.pictures) draw_outline(image, {box, {box}}, picture_colour);
  for (const Warning& warning : page.warnings) {
    for (const Rect& box : warning.places) draw_outline(image, {box, {box}}, warning_colour);
  }
  return image;
}

}  // namespace texelnet::extract
