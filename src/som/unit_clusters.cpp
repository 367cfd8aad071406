#include <numeric>
#include <queue>
#include <set>
#include <utility>

#include "core/error.h"
#include "data/row_kernels.h"
#include "som/map.h"

namespace texelnet::som {
namespace {

/// Merges adjacent clusters, the cheapest pair first. A cluster is named after its first unit.
class WardLinkage {
 public:
  WardLinkage(const Grid& grid, Matrix<float> units)
      : means_(std::move(units)), clusters_(grid.units()) {
    for (int unit = 0; unit < grid.units(); ++unit) {
      const std::vector<int> around = grid.neighbours(unit);
      clusters_[unit] = {unit, 1, {around.begin(), around.end()}};
    }
    for (int unit = 0; unit < grid.units(); ++unit) offer_merges(unit);
  }

  void merge_cheapest() {
    while (is_stale(offers_.top())) offers_.pop();
    const auto [cost, first, second, size] = offers_.top();
    Cluster& kept = clusters_[first];
    Cluster& gone = clusters_[second];
    simd::pull(means_.row(second), float(gone.size) / float(size), means_.row(first));
    kept.size = size;
    gone.parent = first;
    for (const int other : std::exchange(gone.adjacent, {})) {
      clusters_[other].adjacent.erase(second);
      if (other == first) continue;
      clusters_[other].adjacent.insert(first);
      kept.adjacent.insert(other);
    }
    offer_merges(first);
  }

  std::vector<int> parents() const {
    std::vector<int> result(clusters_.size());
    std::ranges::transform(clusters_, result.begin(), &Cluster::parent);
    return result;
  }

 private:
  struct Cluster {
    int parent, size;
    std::set<int> adjacent;
  };
  /// The rise in the sum of squares, the two clusters, and their joint size when it was offered.
  using Offer = std::tuple<float, int, int, int>;

  bool is_stale(const Offer& offer) const {
    const auto [cost, first, second, size] = offer;
    return clusters_[first].parent != first || clusters_[second].parent != second ||
           clusters_[first].size + clusters_[second].size != size;
  }

  void offer_merges(int cluster) {
    for (const int other : clusters_[cluster].adjacent) {
      const int size = clusters_[cluster].size + clusters_[other].size;
      const float weight =
          float(clusters_[cluster].size) * float(clusters_[other].size) / float(size);
      offers_.emplace(weight * simd::squared_distance(means_.row(cluster), means_.row(other)),
                      std::min(cluster, other), std::max(cluster, other), size);
    }
  }

  Matrix<float> means_;
  std::vector<Cluster> clusters_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers_;
};

/// The distance, and the two clusters, of which the first names their union.
using Merge = std::tuple<float, int, int>;

/// All merges of average linkage, the lowest first. A chain of nearest neighbours ends in a pair
/// that may be merged at once, so the time grows only with the square of the units.
std::vector<Merge> average_linkage(const Matrix<float>& units) {
  const auto count = int(units.rows());
  constexpr int most = 128 * 128;
  if (count > most) throw Error("average linkage takes at most 16,384 units; train a smaller map");
  Matrix<float> apart(count, count);
#pragma omp parallel for
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b)
      apart(a, b) = std::sqrt(simd::squared_distance(units.row(a), units.row(b)));
  }
  std::vector<int> sizes(count, 1);
  std::vector<int> chain;
  std::vector<Merge> merges;
  while (std::ssize(merges) < count - 1) {
    if (chain.empty()) chain.push_back(0);
    const int last = chain.back();
    const int before = chain.size() > 1 ? chain[chain.size() - 2] : -1;
    int nearest = before;
    for (int other = 0; other < count; ++other) {
      if (sizes[other] > 0 && other != last &&
          (nearest < 0 || apart(last, other) < apart(last, nearest)))
        nearest = other;
    }
    if (nearest != before) {
      chain.push_back(nearest);
      continue;
    }
    chain.resize(chain.size() - 2);
    const auto [kept, gone] = std::minmax(last, before);
    merges.emplace_back(apart(kept, gone), kept, gone);
    const float share = float(sizes[gone]) / float(sizes[kept] + sizes[gone]);
    sizes[kept] += std::exchange(sizes[gone], 0);
    for (int other = 0; other < count; ++other) {
      if (sizes[other] > 0) {
        apart(other, kept) = apart(kept, other) =
            std::lerp(apart(kept, other), apart(gone, other), share);
      }
    }
  }
  std::ranges::stable_sort(merges, {}, [](const Merge& merge) { return std::get<0>(merge); });
  return merges;
}

}  // namespace

std::vector<Index> cluster_units(const Grid& grid, const Matrix<float>& units, Index clusters,
                                 Linkage linkage) {
  const Index merges = std::max<Index>(grid.units() - clusters, 0);
  std::vector<int> parents(grid.units());
  if (linkage == Linkage::ward) {
    WardLinkage ward(grid, units);
    for (Index i = 0; i < merges; ++i) ward.merge_cheapest();
    parents = ward.parents();
  } else {
    std::iota(parents.begin(), parents.end(), 0);
    const std::vector<Merge> all = average_linkage(units);
    for (const auto& [distance, kept, gone] : std::span(all).first(merges)) parents[gone] = kept;
  }
  std::vector<Index> numbers(parents.size());
  Index next = 0;
  for (int unit = 0; unit < grid.units(); ++unit)
    numbers[unit] = parents[unit] == unit ? next++ : numbers[parents[unit]];
  return numbers;
}

// Prim's algorithm.
std::vector<std::pair<int, int>> spanning_tree(const Matrix<float>& units) {
  struct Waiting {
    int unit, nearest = 0;
    float squared_distance = INFINITY;
  };
  std::vector<Waiting> waiting;
  for (int unit = 1; unit < units.rows(); ++unit) waiting.push_back({unit});
  std::vector<std::pair<int, int>> edges;
  for (int last = 0; !waiting.empty(); last = edges.back().second) {
    for (Waiting& one : waiting) {
      const float squared = simd::squared_distance(units.row(last), units.row(one.unit));
      if (squared < one.squared_distance) one = {one.unit, last, squared};
    }
    const auto next = std::ranges::min_element(waiting, {}, &Waiting::squared_distance);
    edges.emplace_back(next->nearest, next->unit);
    waiting.erase(next);
  }
  return edges;
}

}  // namespace texelnet::som
