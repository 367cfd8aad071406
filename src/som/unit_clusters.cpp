#include <queue>
#include <set>
#include <utility>

#include "data/row_kernels.h"
#include "som/map.h"

namespace texelnet::som {
namespace {

/// Merges adjacent clusters, the cheapest pair first. A cluster is named after its first unit.
class Agglomeration {
 public:
  Agglomeration(const Grid& grid, Matrix<float> units)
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

  std::vector<Index> numbers() const {
    std::vector<Index> result(clusters_.size());
    Index next = 0;
    for (int unit = 0; unit < std::ssize(clusters_); ++unit) {
      const int parent = clusters_[unit].parent;
      result[unit] = parent == unit ? next++ : result[parent];
    }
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

}  // namespace

std::vector<Index> cluster_units(const Grid& grid, const Matrix<float>& units, Index clusters) {
  Agglomeration merged(grid, units);
  for (Index left = grid.units(); left > clusters; --left) merged.merge_cheapest();
  return merged.numbers();
}

}  // namespace texelnet::som
