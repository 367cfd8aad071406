#include "clean/marks.h"

#include "clean/colour_grid.h"
#include "io/image/pix.h"

namespace texelnet::clean {
namespace {

Index longer_side(const Rect& box) { return std::max(box.width, box.height); }

}  // namespace

std::vector<Rect> find_marks(GreyView mask) {
  const std::unique_ptr<BOXA, void (*)(BOXA*)> boxes(pixConnCompBB(io::pix_of_mask(mask).get(), 8),
                                                     [](BOXA* all) { boxaDestroy(&all); });
  if (!boxes) throw std::bad_alloc();
  std::vector<Rect> marks(boxaGetCount(boxes.get()));
  for (int i = 0; i < std::ssize(marks); ++i) {
    std::array<int, 4> box{};
    boxaGetBoxGeometry(boxes.get(), i, box.data(), &box[1], &box[2], &box[3]);
    marks[i] = {box[0], box[1], box[2], box[3]};
  }
  return marks;
}

std::vector<Rect> find_letters(GreyView mask) {
  const Index page = std::max(mask.rows(), mask.columns());
  std::vector<Rect> letters = find_marks(mask);
  std::erase_if(letters, [&](const Rect& box) {
    const Index longer = longer_side(box);
    return longer < std::max<Index>(page / 400, 4) || longer > std::max<Index>(page / 8, 60) ||
           longer > 8 * std::min(box.width, box.height);
  });
  return letters;
}

double letter_size(std::span<const Rect> letters) {
  std::vector<float> sizes;
  for (const Rect& box : letters)
    sizes.insert(sizes.end(), std::min<Index>(longer_side(box), 40), float(longer_side(box)));
  return quantile(sizes, 0.5);
}

std::vector<Rect> letters_in_rows(std::vector<Rect> letters) {
  std::ranges::sort(letters, {}, &Rect::y);
  const auto follows = [](Index start, Index length, Index side, Index breadth, Index next_start,
                          Index next_side, Index next_breadth) {
    const Index gap = next_start - start - length;
    const Index slack = std::max(breadth, next_breadth) / 5;
    return gap >= -1 && 2 * gap <= breadth &&
           3 * std::min(breadth, next_breadth) >= 2 * std::max(breadth, next_breadth) &&
           std::abs(side + breadth - next_side - next_breadth) <= slack;
  };
  std::vector<Rect> kept;
  for (const Rect& a : letters) {
    std::array<bool, 4> has{};  // a neighbour to the right, to the left, below and above
    const Index reach = 3 * longer_side(a);
    for (auto b = std::ranges::lower_bound(letters, a.y - reach, {}, &Rect::y);
         b != letters.end() && b->y < a.y + reach; ++b) {
      has[0] |= follows(a.x, a.width, a.y, a.height, b->x, b->y, b->height);
      has[1] |= follows(b->x, b->width, b->y, b->height, a.x, a.y, a.height);
      has[2] |= follows(a.y, a.height, a.x, a.width, b->y, b->x, b->width);
      has[3] |= follows(b->y, b->height, b->x, b->width, a.y, a.x, a.width);
    }
    if ((has[0] && has[1]) || (has[2] && has[3])) kept.push_back(a);
  }
  return kept;
}

GreyImage grown(GreyView mask, Index radius) {
  GreyImage result(mask.rows(), mask.columns(), 255);
  std::vector<std::uint8_t> darkest(mask.columns() + 2 * radius);
  const auto darken = [width = mask.columns()](std::uint8_t* to, const std::uint8_t* from) {
    for (Index x = 0; x < width; ++x) to[x] = std::min(to[x], from[x]);
  };
  for (Index y = 0; y < mask.rows(); ++y) {
    std::ranges::fill(darkest, 255);
    for (Index dy = -radius; dy <= radius; ++dy) darken(&darkest[radius], &mask.clamped(y + dy, 0));
    for (Index dx = 0; dx <= 2 * radius; ++dx) darken(&result(y, 0), &darkest[dx]);
  }
  return result;
}

}  // namespace texelnet::clean
