#include "clean/layers.h"

#include <cmath>

#include "clean/colour_grid.h"
#include "clean/marks.h"
#include "io/image/book.h"
#include "io/pdf/jbig2.h"

namespace texelnet::clean {
namespace {

using io::pdf::Layer;

/// JPEG's. At lower quality, or with its hues subsampled, the ink's layer turns red pen mauve.
constexpr int background_quality = 30, patch_quality = 40, ink_quality = 70, plain_quality = 50;

/// The size in pixels below which one bit a pixel no longer tells letters apart. It is that of
/// ordinary print at 150 dpi.
constexpr double smallest_masked_letter = 12;

/// The check looks at square cells of this many pixels, and patches bands of so many cells.
constexpr Index check_cell = 16, patch_band = 12;

/// The side of each layer's pixels, in those of the scan.
struct Scales {
  explicit Scales(double letter)
      : background(std::clamp<Index>(std::lround(letter / 10), letter < 20 ? 3 : 4, 6)),
        patch(letter < 20 ? 1 : 2),
        ink(std::max<Index>(3 * background, 12)),
        fringe(letter < 20   ? 1
               : letter < 45 ? 2
                             : 3) {}

  Index background, patch, ink;
  Index fringe;  ///< how far the blurred edge of a stroke reaches beyond the mask
};

/// What lies under the ink is taken from around it, or JPEG would spend its bytes on ghosts.
ColourGrid ground_of(const io::Page& scan, GreyView inked, const Rect& part, Index side) {
  ColourGrid grid =
      weighted_means(scan, part, side, [&](Index y, Index x) { return float(inked(y, x) != 0); });
  fill_empty_cells(grid, white);
  return grid;
}

/// A stroke's core counts for more than its edge, which is partly paper.
ColourGrid ink_of(const io::Page& scan, GreyView mask, const ColourGrid& ground, Index side) {
  const Rect page = whole(mask);
  ColourGrid grid = weighted_means(scan, page, side, [&](Index y, Index x) {
    if (mask(y, x) != 0) return 0.0F;
    const Colour paper = ground(y * ground.rows() / page.height, x * ground.columns() / page.width);
    const float depth = colour_distance(colour_at(scan, y, x), paper);
    return 1 + depth * depth;
  });
  fill_empty_cells(grid, Colour{});
  return grid;
}

/// For each square of `side` pixels that is clear of the mask's ink, how far the scan lies from the
/// background; and else -1.
Matrix<float> differences(const io::Page& scan, GreyView inked, const ColourGrid& background,
                          Index side) {
  Matrix<float> gaps(inked.rows() / side, inked.columns() / side, -1);
  std::vector<Colour> row(divide_up(inked.columns(), side));
  for (Index y = 0; y < gaps.rows(); ++y) {
    enlarged_row(background, y, divide_up(inked.rows(), side), row);
    for (Index x = 0; x < gaps.columns(); ++x) {
      int sum = 0;
      bool is_clear = true;
      for (Index i = 0; i < side * side; ++i) {
        sum += scan.grey(y * side + i / side, x * side + i % side);
        is_clear &= inked(y * side + i / side, x * side + i % side) != 0;
      }
      if (is_clear) gaps(y, x) = std::abs(float(sum) / float(side * side) - luma_of(row[x]));
    }
  }
  return gaps;
}

/// Black for each cell in which the scan has marks, well above its grain, that neither the mask nor
/// the background shows.
GreyImage lost_cells(const io::Page& scan, GreyView inked, const ColourGrid& background,
                     Index side) {
  constexpr float faintest_mark = 20;
  constexpr float grain_factor = 9;
  constexpr float least_share = 0.08F;
  const Matrix<float> gaps = differences(scan, inked, background, side);
  std::vector<float> sample;
  for (Index i = 0; i < gaps.size(); i += 17) {
    if (gaps.values()[i] >= 0) sample.push_back(gaps.values()[i]);
  }
  const float threshold =
      std::clamp(grain_factor * quantile(sample, 0.5), faintest_mark, 2 * faintest_mark);
  Matrix<int> counts(divide_up(inked.rows(), check_cell), divide_up(inked.columns(), check_cell));
  for (Index y = 0; y < gaps.rows(); ++y) {
    for (Index x = 0; x < gaps.columns(); ++x)
      counts(y * side / check_cell, x * side / check_cell) += int(gaps(y, x) > threshold);
  }
  GreyImage lost(counts.rows(), counts.columns());
  std::ranges::transform(counts.values(), lost.values().begin(), [&](int count) {
    return float(count * side * side) >= least_share * check_cell * check_cell ? 0 : 255;
  });
  return lost;
}

Rect clipped(const Rect& box, const Rect& page) {
  return {box.x, box.y, std::min(box.width, page.width - box.x),
          std::min(box.height, page.height - box.y)};
}

/// Joins two boxes wherever the area between them takes fewer bytes than a further image's headers.
std::vector<Rect> joined(std::span<const Rect> boxes, Index side) {
  const Index spare_area = 8000 * side * side;
  const auto area = [](const Rect& box) { return box.width * box.height; };
  const auto around = [](const Rect& a, const Rect& b) {
    const Index x = std::min(a.x, b.x);
    const Index y = std::min(a.y, b.y);
    return Rect{x, y, std::max(a.x + a.width, b.x + b.width) - x,
                std::max(a.y + a.height, b.y + b.height) - y};
  };
  std::vector<Rect> kept;
  for (Rect box : boxes) {
    const auto waste = [&](const Rect& other) {
      return area(around(box, other)) - area(box) - area(other);
    };
    while (!kept.empty()) {
      const auto nearest = std::ranges::min_element(kept, {}, waste);
      if (waste(*nearest) > spare_area) break;
      box = around(box, *nearest);
      kept.erase(nearest);
    }
    kept.push_back(box);
  }
  return kept;
}

/// Boxes around the lost cells that lie in no picture. Bands keep a box from spanning the page for
/// the sake of two of its edges.
std::vector<Rect> patches_for(GreyImage lost, std::span<const Rect> pictures, const Rect& page) {
  for (const Rect& box : pictures) {
    for (Index y = divide_up(box.y, check_cell); y < (box.y + box.height) / check_cell; ++y) {
      for (Index x = divide_up(box.x, check_cell); x < (box.x + box.width) / check_cell; ++x)
        lost(y, x) = 255;
    }
  }
  const GreyImage near = grown(lost, 1);
  std::vector<Rect> patches;
  for (Index top = 0; top < near.rows(); top += patch_band) {
    for (const Rect& box :
         find_marks(near.view().row_range(top, std::min(patch_band, near.rows() - top)))) {
      patches.push_back(clipped({box.x * check_cell, (top + box.y) * check_cell,
                                 box.width * check_cell, box.height * check_cell},
                                page));
    }
  }
  return patches;
}

Layer jpeg_layer(const ColourGrid& grid, const io::Page& scan, const Rect& place, int quality,
                 bool subsample_chroma = true) {
  return {io::pack_jpeg(to_page(grid, scan), quality, subsample_chroma), io::pdf::onto(place)};
}

/// As a reader of the PDF will see it.
ColourGrid decoded(const Layer& layer) {
  const io::Page page = io::decode_page(layer.image.bytes);
  return means(page, whole(page.grey), 1);
}

}  // namespace

Layer plain_layer(const io::Page& page) {
  return {io::pack_jpeg(page, plain_quality), io::pdf::onto(whole(page.grey))};
}

std::vector<Layer> split_layers(const io::Page& scan, GreyView mask,
                                std::span<const Rect> pictures) {
  const Rect page = whole(mask);
  const std::vector<Rect> letters = find_letters(mask);
  // A page with hardly any text is taken for a sheet of A4.
  const double letter =
      letters.size() >= 10 ? letter_size(letters) : double(std::max(page.width, page.height)) / 140;
  if (letter < smallest_masked_letter) return {plain_layer(scan)};

  const Scales scales(letter);
  const GreyImage inked = grown(mask, scales.fringe + 0);
  const ColourGrid ground = ground_of(scan, inked, page, scales.background);
  std::vector<Layer> layers{jpeg_layer(ground, scan, page, background_quality)};

  std::vector<Rect> patches =
      patches_for(lost_cells(scan, inked, decoded(layers[0]), scales.patch), pictures, page);
  patches.insert(patches.end(), pictures.begin(), pictures.end());
  patches = joined(patches, scales.patch);
  Index area = 0;
  for (const Rect& box : patches) area += box.width * box.height;
  if (3 * area > 2 * page.width * page.height) {
    if (scales.patch == 1) return {plain_layer(scan)};
    layers = {jpeg_layer(ground_of(scan, inked, page, scales.patch), scan, page, patch_quality)};
    patches.clear();
  }
  // A patch is the scan itself, ink and all, so that it completes letters that the mask has in
  // part.
  for (const Rect& box : patches)
    layers.push_back(jpeg_layer(means(scan, box, scales.patch), scan, box, patch_quality));

  layers.push_back(
      jpeg_layer(ink_of(scan, mask, ground, scales.ink), scan, page, ink_quality, false));
  layers.back().mask = io::pdf::encode_jbig2(mask);
  return layers;
}

bool is_blank(const io::Page& scan, GreyView mask) {
  const Rect page = whole(mask);
  const Index margin = std::min(page.width, page.height) / 40;
  const Index speck = std::max(page.width, page.height) / 300;
  const Rect inner{margin, margin, page.width - 2 * margin, page.height - 2 * margin};
  if (std::ranges::any_of(find_marks(mask.block(inner)),
                          [&](const Rect& box) { return std::max(box.width, box.height) > speck; }))
    return false;

  // What the mask lacks may still be there: faint pencil, or a pale picture.
  constexpr float faintest_mark = 16;
  const ColourGrid fine = means(scan, inner, std::max<Index>(speck / 4, 1));
  const Colour paper = median_colour(fine.values());
  const Index marked = std::ranges::count_if(
      fine.values(), [&](Colour cell) { return colour_distance(cell, paper) > faintest_mark; });
  return marked < fine.size() / 5000 + 1;
}

}  // namespace texelnet::clean
