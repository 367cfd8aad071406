#include "extract/regions.h"

#include <cmath>

#include "extract/gutters.h"
#include "extract/reading_order.h"
#include "extract/touching_lines.h"

namespace texelnet::extract {
namespace {

template <class Linked>
std::vector<Blob> merge_along_lines(std::vector<Blob> blobs, const Gutters& gutters, Linked near) {
  DisjointSets sets = link(blobs, 0, [&](const Blob& a, const Blob& b) {
    return share_a_line(a, b) && near(a, b) && !gutters.separate(a, b);
  });
  return sets.merged(std::move(blobs));
}

struct Letters {
  std::vector<Blob> blobs;
  Index median_height;
};

Letters find_letters(GreyView mask) {
  std::vector<Blob> blobs = components(mask);
  std::erase_if(blobs, [](const Blob& blob) { return blob.width() + blob.height() < 5; });
  std::vector<Index> heights{6};
  for (const Blob& blob : blobs) {
    if (blob.height() >= 6) heights.push_back(blob.height());
  }
  std::ranges::sort(heights);
  const Index median_height = heights[heights.size() / 2];
  std::erase_if(blobs, [&](const Blob& blob) {  // Rules, frames and bars.
    const auto [thin, length] = std::minmax({blob.width(), blob.height()});
    return (length > 6 * median_height &&
            (length > 20 * thin || blob.height() > 40 * median_height)) ||
           (thin > 2 * median_height && blob.pixels > 0.95 * double(thin * length));
  });
  return {std::move(blobs), median_height};
}

/// Letters become words, and words runs of them. What is left alone is mostly no text.
std::vector<Blob> find_phrases(Letters letters, const Gutters& gutters,
                               std::span<const Rect> pictures) {
  const Index median_height = letters.median_height;
  std::erase_if(letters.blobs, [&](const Blob& blob) { return gutters.hold(blob); });
  std::vector<Blob> blobs =
      merge_along_lines(std::move(letters.blobs), gutters, [&](const Blob& a, const Blob& b) {
        // What is as tall as several lines, such as an initial, would tie them together.
        return gap_across(a, b) <= std::min(greater_height(a, b), 2 * lesser_height(a, b)) &&
               greater_height(a, b) <= 3 * std::max(lesser_height(a, b), median_height);
      });
  blobs = merge_along_lines(std::move(blobs), gutters, [](const Blob& a, const Blob& b) {
    return double(gap_across(a, b)) <= 1.2 * common_size(a, b);
  });
  std::erase_if(blobs, [&](const Blob& blob) {
    const bool is_a_line = blob.parts >= 8 && blob.width() > 5 * blob.height();
    const auto holds = [&](const Rect& box) { return share_inside(blob.rect(), box) > 0.5; };
    return blob.height() < 5 || (blob.parts < 4 && 10 * blob.height() < 7 * median_height) ||
           (!is_a_line && std::ranges::any_of(pictures, holds));
  });
  return blobs;
}

bool follows(const Blob& upper, const Blob& lower) {
  const double size = common_size(upper, lower);
  return size > 0 && gap_across(upper, lower) < 0 && double(gap_down(upper, lower)) < 2 * size;
}

/// The lines of each group of phrases that stand under each other. A gutter parts two groups, while
/// a wide space between words is bridged by the lines around it.
std::vector<std::vector<Blob>> find_blocks(std::vector<Blob> phrases, const Gutters& gutters) {
  DisjointSets sets = link(phrases, 2, follows);
  std::vector<std::vector<Blob>> blocks(phrases.size());
  for (Index i = 0; i < std::ssize(phrases); ++i) blocks[sets.root(i)].push_back(phrases[i]);
  for (std::vector<Blob>& block : blocks) {
    block = merge_along_lines(std::move(block), gutters, [](const Blob& a, const Blob& b) {
      return double(gap_across(a, b)) < 5 * std::min(a.size(), b.size());
    });
  }
  return blocks;
}

struct Paragraph {
  Blob box;
  std::vector<Blob> lines;

  /// A short line ends a paragraph. So does a jump of the left margin, and a wider space.
  bool takes(const Blob& line, const Gutters& gutters) const {
    const Blob& last = lines.back();
    const auto slack = Index(6 * box.size());
    const Index right = std::max(box.right, line.right);
    const double pitch =
        lines.size() > 1 ? double(last.top - box.top) / double(lines.size() - 1) : INFINITY;
    const Index step = std::min(line.top - last.top, line.bottom - last.bottom);
    return follows(last, line) && !share_a_line(last, line) &&
           std::abs(line.left - last.left) < slack &&
           right - last.right < std::max(slack, box.width() / 4) &&
           double(step) < pitch + 0.5 * box.size() &&
           !gutters.lie_within({std::min(box.left, line.left), line.top, right, line.bottom});
  }
};

/// Accents and odd words that found no line of their own.
void drop_enclosed(std::vector<TextRegion>& regions) {
  std::vector<Rect> larger;
  for (const TextRegion& region : regions) {
    if (region.lines.size() > 1) larger.push_back(region.box);
  }
  std::erase_if(regions, [&](const TextRegion& region) {
    return region.lines.size() == 1 && std::ranges::any_of(larger, [&](const Rect& box) {
             return share_inside(region.box, box) > 0.8;
           });
  });
}

}  // namespace

std::vector<std::array<Index, 2>> TextRegion::outline() const {
  std::vector<std::array<Index, 2>> right;
  std::vector<std::array<Index, 2>> left;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Rect& line = lines[i];
    // Only a line that leaves more than its height free keeps its own end.
    const Index start = line.x - box.x > line.height ? line.x : box.x;
    const Index end = box.x + box.width - (line.x + line.width) > line.height ? line.x + line.width
                                                                              : box.x + box.width;
    const Index top = i == 0 ? box.y : right.back()[1];
    const Index bottom =
        i + 1 < lines.size() ? std::max(line.y + line.height, top) : box.y + box.height;
    for (auto [side, x] : {std::pair(&right, end), {&left, start}}) {
      if (side->empty() || side->back()[0] != x) side->insert(side->end(), 2, {x, top});
      side->back()[1] = bottom;
    }
  }
  right.insert(right.begin(), left.front());
  right.insert(right.end(), left.rbegin(), left.rend() - 1);
  return right;
}

std::vector<Rect> find_pictures(const Extraction& extraction) {
  constexpr Index least_cells = 4;
  const GreyImage cells = shade(extraction.pictures);
  std::vector<Blob> blobs = components(cells);
  std::erase_if(
      blobs, [](const Blob& blob) { return std::min(blob.width(), blob.height()) < least_cells; });
  DisjointSets overlapping =
      link(blobs, 0, [](const Blob& a, const Blob& b) { return gap_across(a, b) < 0; });
  std::vector<Rect> boxes;
  for (const Blob& blob : overlapping.merged(blobs)) {
    const Index side = extraction.picture_cell;
    boxes.push_back(Blob{blob.left * side, blob.top * side,
                         std::min(blob.right * side, extraction.mask.columns()),
                         std::min(blob.bottom * side, extraction.mask.rows())}
                        .rect());
  }
  return boxes;
}

std::vector<TextRegion> find_text(GreyView mask, std::span<const Rect> pictures) {
  std::vector<TextRegion> regions;
  Letters letters = find_letters(mask);
  const Gutters gutters(letters.blobs, letters.median_height, mask.columns(), mask.rows());
  for (const std::vector<Blob>& lines :
       find_blocks(find_phrases(std::move(letters), gutters, pictures), gutters)) {
    std::vector<Paragraph> paragraphs;
    for (const Blob& line : lines) {
      const auto open = std::find_if(paragraphs.rbegin(), paragraphs.rend(),
                                     [&](const Paragraph& p) { return p.takes(line, gutters); });
      if (open == paragraphs.rend()) {
        paragraphs.push_back({line, {line}});
      } else {
        open->box.join(line);
        open->lines.push_back(line);
      }
    }
    for (const auto& [box, own_lines] : paragraphs) {
      TextRegion& region = regions.emplace_back(TextRegion{box.rect()});
      for (const Blob& line : own_lines)
        std::ranges::copy(split_touching_lines(mask, line), std::back_inserter(region.lines));
    }
  }
  drop_enclosed(regions);
  sort_for_reading(regions);
  return regions;
}

}  // namespace texelnet::extract
