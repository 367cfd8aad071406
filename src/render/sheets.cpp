#include "render/sheets.h"

#include <fmt/core.h>

#include "core/error.h"
#include "render/colours.h"
#include "render/surface.h"

namespace texelnet::render {
namespace {

constexpr int border = 16, heading_height = 28, longest_label = 190, scale_width = 110;

/// White and black. The lightest twentieth of the values is clipped, since refining overshoots the
/// background; and the highest tenth of the vectors' peaks, since length 1 makes a few thin
/// pictures so dark that all others would be pale.
std::ranges::minmax_result<float> tones(Matrix<float> vectors) {
  std::vector<float> peaks(vectors.rows());
  for (Index i = 0; i < vectors.rows(); ++i) peaks[i] = std::ranges::max(vectors.row(i));
  std::ranges::sort(peaks);
  const std::span values = vectors.values();
  const auto white = values.begin() + vectors.size() / 20;
  std::nth_element(values.begin(), white, values.end());
  const float typical_peak = peaks[peaks.size() * 9 / 10];
  const float black = typical_peak > *white ? typical_peak : peaks.back();
  return {std::abs(*white) < 1e-4F * black ? 0 : *white, black};
}

/// Pictures of ink are grey. Other values have colours, and a scale of their whole range.
enum class Shading { ink, whole_range };

/// Pastes vectors into one image, all on one scale, with a line between them.
class Mosaic {
 public:
  Mosaic(const Matrix<float>& vectors, Index picture_width, double across, Index down,
         Shading shading)
      : vectors_(vectors),
        is_ink_(shading == Shading::ink),
        range_(is_ink_ ? tones(vectors) : std::ranges::minmax(vectors.values())),
        tile_(picture_width + 1, vectors.columns() / picture_width + 1) {
    if (across * tile_.x * double(down) * tile_.y > 2e7) {
      throw Error("the sheet would have more than 20 megapixels");
    }
    pixels_ = {down * tile_.y + 1, Index(across * tile_.x) + 1, {200, 200, 200}};
    scale_ = int(std::clamp<Index>(1000 / std::max(pixels_.rows(), pixels_.columns()), 1, 12));
  }

  void paste(Index vector, double x, Index y) {
    const float range = std::max(range_.max - range_.min, 1e-30F);
    const Index width = tile_.x - 1;
    for (Index i = 0; i < vectors_.columns(); ++i) {
      const float share = std::clamp((vectors_(vector, i) - range_.min) / range, 0.0F, 1.0F);
      const auto grey = std::uint8_t(255.5F - 255 * share);
      pixels_(y * tile_.y + 1 + i / width, Index(x * tile_.x) + 1 + i % width) =
          is_ink_ ? Rgb{grey, grey, grey} : viridis(share);
    }
  }

  /// `names` stand before the lines of tiles.
  std::string draw(const std::string& title, std::span<const std::string> names,
                   PictureFormat format) const {
    const std::string heading =
        is_ink_ ? fmt::format("{}: white is {:.2g} or less, black {:.3g} or more", title,
                              range_.min, range_.max)
                : title;
    int left = border;
    for (const std::string& name : names) {
      left = std::max(left, border + 8 + int(text_width(name, longest_label)));
    }
    const glm::ivec2 corner(left, border + heading_height);
    const glm::ivec2 extent = scale_ * glm::ivec2(pixels_.columns(), pixels_.rows());
    const int height = std::max(extent.y, is_ink_ ? 0 : 80);
    const int right = corner.x + extent.x + (is_ink_ ? border : scale_width);
    Surface surface(
        {std::max(right, 2 * border + int(text_width(heading))), corner.y + height + border},
        format);
    surface.text({border, border + 8}, heading, Align::left);
    surface.picture(corner, pixels_, scale_);
    if (!is_ink_) {
      draw_colour_scale(surface, corner + glm::ivec2(extent.x + 10, 0), float(height), range_.min,
                        range_.max);
    }
    for (int y = 0; y < std::ssize(names); ++y) {
      surface.text(corner + glm::ivec2(-8, scale_ * (tile_.y * (2 * y + 1) + 1) / 2), names[y],
                   Align::right, longest_label);
    }
    return surface.finish();
  }

 private:
  const Matrix<float>& vectors_;
  bool is_ink_;
  std::ranges::minmax_result<float> range_;
  glm::ivec2 tile_;
  ColourImage pixels_;
  int scale_;
};

}  // namespace

std::string draw_units(const som::Grid& grid, const Matrix<float>& vectors, Index picture_width,
                       PictureFormat format) {
  const auto [low, high] = std::ranges::minmax(vectors.values());
  Mosaic mosaic(vectors, picture_width, double(grid.width) + grid.shift(1), grid.height,
                low < -1e-3F * high ? Shading::whole_range : Shading::ink);
  for (int unit = 0; unit < grid.units(); ++unit) {
    const int row = unit / grid.width;
    mosaic.paste(unit, double(unit % grid.width) + grid.shift(row), row);
  }
  return mosaic.draw("Units", {}, format);
}

std::string draw_prototypes(const som::Classifier& classifier, PictureFormat format) {
  const som::ByClass& prototypes = classifier.prototypes;
  const Matrix<float> vectors = classifier.preparation.restore(prototypes.vectors);
  const Index width = classifier.preparation.picture_width;
  const Index across = std::min<Index>(std::ranges::max(prototypes.counts()), width > 0 ? 50 : 5);
  std::vector<std::string> names;
  std::vector<Index> first_lines;
  for (Index which = 0; which < prototypes.classes(); ++which) {
    first_lines.push_back(std::ssize(names));
    names.resize(names.size() + divide_up(prototypes.count(which), across));
    names[first_lines.back()] = classifier.classes[which];
  }
  const Shading shading = width > 0 ? Shading::ink : Shading::whole_range;
  Mosaic mosaic(vectors, width > 0 ? width : vectors.columns(), double(across), std::ssize(names),
                shading);
  for (Index which = 0; which < prototypes.classes(); ++which) {
    for (Index i = 0; i < prototypes.count(which); ++i) {
      mosaic.paste(prototypes.starts[which] + i, double(i % across),
                   first_lines[which] + i / across);
    }
  }
  return mosaic.draw("Prototypes", names, format);
}

}  // namespace texelnet::render
