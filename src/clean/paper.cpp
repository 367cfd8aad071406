#include "clean/paper.h"

namespace texelnet::clean {
namespace {

/// Cells along the longer side, and the radius in cells of the widest mark that is not paper.
constexpr Index paper_cells = 400, widest_mark = 7;

/// What is darker than this share of the usual paper, or further from its tint, is no shadow.
constexpr float deepest_shadow = 0.3F, most_tint = 0.1F;

/// The paper's grain lies a little below its estimate, and should be white too.
constexpr float white_point = 0.95F;

/// Keeps dark and coloured areas from being bleached.
Colour limited_to_shadow(Colour own, Colour usual) {
  const float light = std::max(luma_of(own) / luma_of(usual), deepest_shadow);
  const Colour low = usual * light * (1 - most_tint);
  const Colour high = usual * light * (1 + most_tint);
  return own < low ? low : own > high ? high : own;
}

/// Of the brighter half of the cells.
Colour usual_paper(const ColourGrid& paper) {
  std::vector<Colour> cells(paper.values().begin(), paper.values().end());
  const auto middle = cells.begin() + std::ssize(cells) / 2;
  std::ranges::nth_element(cells, middle, {}, luma_of);
  const Colour median = median_colour({middle, cells.end()});
  const Colour darkest{64, 64, 64, 1};
  return median > darkest ? median : darkest;
}

}  // namespace

ColourGrid estimate_paper(const io::Page& scan, std::span<const Rect> pictures) {
  const Rect page = whole(scan.grey);
  const Index side = std::max<Index>(divide_up(std::max(page.width, page.height), paper_cells), 3);
  ColourGrid paper = without_dark_details(means(scan, page, side), widest_mark);
  if (pictures.empty()) return paper;
  for (const Rect& box : pictures) {
    const Index right = divide_up((box.x + box.width) * paper.columns(), page.width);
    const Index bottom = divide_up((box.y + box.height) * paper.rows(), page.height);
    for (Index y = box.y * paper.rows() / page.height; y < std::min(bottom, paper.rows()); ++y) {
      for (Index x = box.x * paper.columns() / page.width; x < std::min(right, paper.columns());
           ++x)
        paper(y, x)[3] = 0;
    }
  }
  fill_empty_cells(paper, white);
  return paper;
}

io::Page whiten(const io::Page& scan, std::span<const Rect> pictures) {
  ColourGrid gains = estimate_paper(scan, pictures);
  const Colour usual = usual_paper(gains);
  for (Colour& cell : gains.values()) cell = 255 / white_point / limited_to_shadow(cell, usual);
  io::Page page = page_like(scan, scan.grey.columns(), scan.grey.rows());
  std::vector<Colour> row(scan.grey.columns());
  for (Index y = 0; y < scan.grey.rows(); ++y) {
    enlarged_row(gains, y, scan.grey.rows(), row);
    for (Index x = 0; x < scan.grey.columns(); ++x)
      set_colour(page, y, x, colour_at(scan, y, x) * row[x]);
  }
  return page;
}

GreyImage rough_mask(const io::Page& scan) {
  constexpr int least_depth = 28;  // below white; anything less may be grain
  const ColourGrid paper = estimate_paper(scan);
  GreyImage mask(scan.grey.rows(), scan.grey.columns());
  std::vector<Colour> row(mask.columns());
  std::vector<float> ground(row.size());
  std::vector<float> depths;
  for (Index y = 0; y < mask.rows(); ++y) {
    const bool is_sampled = y % 8 == 0;  // The paper changes slowly.
    if (is_sampled) {
      enlarged_row(paper, y, mask.rows(), row);
      std::ranges::transform(row, ground.begin(), luma_of);
    }
    std::ranges::transform(scan.grey.row(y), ground, &mask(y, 0), [](float tone, float light) {
      return std::uint8_t(std::max(int(255 * (light - tone) / std::max(light, 80.0F)), 0));
    });
    if (is_sampled) {
      std::ranges::copy_if(mask.row(y), std::back_inserter(depths),
                           [](int depth) { return depth > least_depth; });
    }
  }
  const int threshold = std::max(int(0.55F * quantile(depths, 0.8)), least_depth);
  for (std::uint8_t& depth : mask.values()) depth = depth > threshold ? 0 : 255;
  return mask;
}

}  // namespace texelnet::clean
