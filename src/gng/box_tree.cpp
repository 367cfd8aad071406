#include "gng/box_tree.h"

#include <algorithm>
#include <bit>

namespace texelnet::gng {

BoxTree::BoxTree(const float* cells, int capacity) : cells_(cells), places_(capacity) {
  std::vector<int> nodes;
  for (int node = 0; node < capacity; ++node) {
    if (position(node)[0] != nowhere) nodes.push_back(node);
  }
  built_ = int(nodes.size());
  Leaf empty_leaf{};
  empty_leaf.cells[0].fill(INFINITY);
  empty_leaf.nodes.fill(-1);
  leaves_.resize(divide_up(built_, leaf_fill), empty_leaf);
  Boxes empty_boxes{};
  for (auto& axis : empty_boxes.low) axis.fill(INFINITY);
  for (auto& axis : empty_boxes.high) axis.fill(-INFINITY);
  for (std::size_t count = leaves_.size(); levels_.empty() || count > 1;) {
    levels_.emplace_back(count = divide_up(count, fan), empty_boxes);
  }
  divide(nodes, 0, int(leaves_.size()));
}

// Cuts across the longest side, where two subtrees meet.
void BoxTree::divide(std::span<int> nodes, int first_leaf, int leaves) {
  if (leaves == 1) {
    for (int i = 0; i < std::ssize(nodes); ++i) put(nodes[i], first_leaf * leaf_size + i);
    return;
  }
  std::array<float, 3> sides{};
  for (int axis = 0; axis < 3; ++axis) {
    const auto along = [&](int node) { return position(node)[axis]; };
    const auto [low, high] = std::ranges::minmax(nodes, {}, along);
    sides[axis] = along(high) - along(low);
  }
  const auto axis = std::ranges::max_element(sides) - sides.begin();
  const int left = int(std::bit_floor(unsigned(leaves - 1)));
  const Index middle = Index{left} * leaf_fill;
  std::nth_element(nodes.begin(), nodes.begin() + middle, nodes.end(),
                   [&](int a, int b) { return position(a)[axis] < position(b)[axis]; });
  divide(nodes.first(middle), first_leaf, left);
  divide(nodes.subspan(middle), first_leaf + left, leaves - left);
}

void BoxTree::put(int node, int place) {
  places_[node] = place;
  leaves_[place / leaf_size].nodes[place % leaf_size] = node;
  moved(node);
}

void BoxTree::enclose(int node) {
  int child = places_[node] / leaf_size;
  for (std::vector<Boxes>& level : levels_) {
    for (int axis = 0; axis < 3; ++axis) {
      float& low = level[child / fan].low[axis][child % fan];
      float& high = level[child / fan].high[axis][child % fan];
      low = std::min(low, position(node)[axis]);
      high = std::max(high, position(node)[axis]);
    }
    child /= fan;
  }
}

// A quarter of the places were left free, and the tree is worn before they are gone.
void BoxTree::added(int node, int near) {
  int place = places_[near] / leaf_size * leaf_size;
  while (leaves_[place / leaf_size].nodes[place % leaf_size] >= 0) {
    place = (place + 1) % (int(leaves_.size()) * leaf_size);
  }
  put(node, place);
  ++wear_;
}

void BoxTree::removed(int node) {
  Leaf& leaf = leaves_[places_[node] / leaf_size];
  leaf.nodes[places_[node] % leaf_size] = -1;
  leaf.cells[0][places_[node] % leaf_size] = INFINITY;
}

Winners BoxTree::nearest(const float* point) const {
  Winners winners;
  search(point, int(levels_.size()) - 1, 0, winners);
  return winners;
}

// Rounding never makes a box further off than a node in it, so ties survive.
void BoxTree::search(const float* point, int level, int number, Winners& winners) const {
  if (level < 0) {
    const Leaf& leaf = leaves_[number];
    std::array<float, leaf_size> squares{};
    for (int axis = 0; axis < 3; ++axis) {
#pragma omp simd
      for (int i = 0; i < leaf_size; ++i) {
        squares[i] += (point[axis] - leaf.cells[axis][i]) * (point[axis] - leaf.cells[axis][i]);
      }
    }
    Winners kept = winners;
    for (int i = 0; i < leaf_size; ++i) kept.offer(make_key(squares[i], leaf.nodes[i]));
    winners = kept;
    return;
  }
  const Boxes& boxes = levels_[level][number];
  std::array<float, fan> squares{};
  for (int axis = 0; axis < 3; ++axis) {
#pragma omp simd
    for (int i = 0; i < fan; ++i) {
      const float below = boxes.low[axis][i] - point[axis];
      const float above = point[axis] - boxes.high[axis][i];
      const float outside = below > above ? below : above;
      const float gap = 0.5F * (std::abs(outside) + outside);
      squares[i] += gap * gap;
    }
  }
  std::array<unsigned, fan> keys{};  // The child's number takes the lowest bits.
  for (unsigned i = 0; i < fan; ++i)
    keys[i] = (std::bit_cast<unsigned>(squares[i]) & ~(fan - 1U)) | i;
  while (true) {
    unsigned least = keys[0];
    for (const unsigned key : keys) least = std::min(least, key);
    if (least / fan > (winners.second >> 32U) / fan) return;
    keys[least % fan] = ~0U;
    search(point, level - 1, number * fan + int(least % fan), winners);
  }
}

}  // namespace texelnet::gng
