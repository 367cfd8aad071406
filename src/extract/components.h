#pragma once

#include <numeric>

#include "core/matrix.h"

/// Boxes around the marks of a mask, and ways to group them.
namespace texelnet::extract {

/// Some components, by the edges of their box. The right and the bottom lie just outside.
struct Blob {
  Index left, top, right, bottom;
  double pixels = 0;
  Index parts = 0;
  double heights = 0, squares = 0;  ///< sums over the parts

  Index width() const { return right - left; }
  Index height() const { return bottom - top; }
  /// About half an em: the height of a letter, with dots counting little.
  double size() const { return squares / heights; }
  Rect rect() const { return {left, top, width(), height()}; }

  void join(const Blob& other) {
    *this = {std::min(left, other.left),     std::min(top, other.top), std::max(right, other.right),
             std::max(bottom, other.bottom), pixels + other.pixels,    parts + other.parts,
             heights + other.heights,        squares + other.squares};
  }
};

// Gaps are negative where two blobs overlap.
inline Index gap_across(const Blob& a, const Blob& b) {
  return std::max(a.left, b.left) - std::min(a.right, b.right);
}
inline Index gap_down(const Blob& a, const Blob& b) {
  return std::max(a.top, b.top) - std::min(a.bottom, b.bottom);
}
inline Index lesser_height(const Blob& a, const Blob& b) {
  return std::min(a.height(), b.height());
}
inline Index greater_height(const Blob& a, const Blob& b) {
  return std::max(a.height(), b.height());
}
/// The lesser size; 0 if the other is much larger.
inline double common_size(const Blob& a, const Blob& b) {
  const auto [low, high] = std::minmax({a.size(), b.size()});
  return high < 1.8 * low ? low : 0;
}

/// The share of `inner` that lies in `outer`.
inline double share_inside(const Rect& inner, const Rect& outer) {
  const auto overlap = [](Index a, Index length_a, Index b, Index length_b) {
    return double(std::max<Index>(std::min(a + length_a, b + length_b) - std::max(a, b), 0)) /
           double(length_a);
  };
  return overlap(inner.x, inner.width, outer.x, outer.width) *
         overlap(inner.y, inner.height, outer.y, outer.height);
}

inline bool share_a_line(const Blob& a, const Blob& b) {
  return -2 * gap_down(a, b) >= lesser_height(a, b);
}

class DisjointSets {
 public:
  explicit DisjointSets(Index count = 0) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index add() { return parents_.emplace_back(std::ssize(parents_)); }

  Index root(Index item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void join(Index a, Index b) {
    const auto [low, high] = std::minmax({root(a), root(b)});
    parents_[high] = low;
  }

  /// Each set's blobs as one, in the order of their first.
  std::vector<Blob> merged(std::vector<Blob> blobs) {
    for (Index i = 0; i < std::ssize(blobs); ++i) {
      if (root(i) != i) blobs[root(i)].join(blobs[i]);
    }
    Index kept = 0;
    for (Index i = 0; i < std::ssize(blobs); ++i) {
      if (root(i) == i) blobs[kept++] = blobs[i];
    }
    blobs.resize(kept);
    return blobs;
  }

 private:
  std::vector<Index> parents_;
};

/// Black pixels side by side. `end` lies just outside.
struct Run {
  int y, first, end;
};

/// Finds the runs of one row after another, and which of them touch, at a corner too.
class RunLabeller {
 public:
  /// Rows come from the top down; white ones may be left out.
  void add_row(Index y, std::span<const std::uint8_t> tones);

  struct Components {
    std::vector<Run> runs;      ///< one component's after another's
    std::vector<Index> starts;  ///< of each component's runs, and then their end

    Index count() const { return std::ssize(starts) - 1; }
    std::span<const Run> operator[](Index i) const {
      return {runs.data() + starts[i], runs.data() + starts[i + 1]};
    }
  };

  /// In the order of their first pixels.
  Components finish();

 private:
  std::vector<Run> runs_;
  DisjointSets sets_;
  Index last_row_ = 0;  ///< where its runs start
};

RunLabeller::Components label_runs(GreyView mask);

Blob bounds(std::span<const Run> runs);

/// The groups of black pixels that touch, at a corner too.
std::vector<Blob> components(GreyView mask);

/// Sorts the blobs from the top, and joins the pairs that are `linked`. Only those are tried that
/// lie within `reach` heights under each other.
template <class Linked>
DisjointSets link(std::vector<Blob>& blobs, Index reach, Linked linked) {
  std::ranges::stable_sort(blobs, {}, &Blob::top);
  DisjointSets sets(std::ssize(blobs));
  for (Index i = 0; i < std::ssize(blobs); ++i) {
    const Index end = blobs[i].bottom + reach * blobs[i].height();
    for (Index j = i + 1; j < std::ssize(blobs) && blobs[j].top < end; ++j) {
      if (linked(blobs[i], blobs[j])) sets.join(i, j);
    }
  }
  return sets;
}

}  // namespace texelnet::extract
