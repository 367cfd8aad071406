#include <numeric>

#include "gng/cpu_parts.h"

namespace texelnet::gng::cpu {
namespace {

Points in_hilbert_order(const Points& points) {
  std::vector<std::pair<Key, int>> order(points.count());
#pragma omp parallel for
  for (int i = 0; i < points.count(); ++i) {
    order[i] = {
        hilbert_code(&points.values(i, 0), std::min(points.dimensions, 3), BatchEngine::point_bits),
        i};
  }
  std::ranges::sort(order);
  Points sorted = points;
  for (int i = 0; i < points.count(); ++i) {
    std::ranges::copy(points.values.row(order[i].second), sorted.values.row(i).begin());
  }
  return sorted;
}

class CpuBatch final : public BatchEngine {
 public:
  CpuBatch(const Points& points, const Points& nodes, int max_nodes)
      : points_(in_hilbert_order(points)),
        nodes_(max_nodes, nodes.values.columns()),
        count_(nodes.count()) {
    copy(nodes.values, nodes_.view().row_range(0, count_));
  }

  Totals move(const Sample& sample) override {
    const std::vector<Winners> winners =
        find_winners(points_, sample.first, sample.step, sample.count, live());
    cells_.assign(count_, {});
    Matrix<Key> sums(count_, points_.dimensions);
    for (int i = 0; i < sample.count; ++i) {
      const int point = sample.first + i * sample.step;
      const int node = node_of(winners[i].first);
      const float square = value_of(winners[i].first);
      Cell& cell = cells_[node];
      ++cell.count;
      cell.error += Cell::fixed_error(square, sample.error_unit);
      cell.furthest = std::max(cell.furthest, make_key(square, point));
      for (int x = 0; x < points_.dimensions; ++x)
        sums(node, x) += Cell::fixed(points_.values(point, x));
    }
    Totals totals{};
    for (int node = 0; node < count_; ++node) {
      if (cells_[node].count == 0) continue;
      for (int x = 0; x < points_.dimensions; ++x)
        nodes_(node, x) = cells_[node].mean(sums(node, x));
      totals.error += cells_[node].error;
      totals.splittable += cells_[node].split_error() > 0 ? 1 : 0;
    }
    return totals;
  }

  void split(int count) override {
    std::vector<int> order(count_);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
      return cells_[a].split_error() > cells_[b].split_error();
    });
    for (const int node : std::span(order).first(count)) {
      Cell::split(&nodes_(node, 0), &nodes_(count_++, 0),
                  &points_.values(node_of(cells_[node].furthest), 0), points_.dimensions);
    }
  }

  Points nodes() override {
    Points made{{count_, nodes_.columns()}, points_.dimensions};
    copy(live(), made.values.view());
    return made;
  }

  std::vector<Edge> edges() override {
    std::vector<Edge> found;
    for (const auto [first, second] : find_winners(points_, 0, 1, points_.count(), live())) {
      const Edge edge{std::min(node_of(first), node_of(second)),
                      std::max(node_of(first), node_of(second))};
      if (found.empty() || found.back() != edge) found.push_back(edge);
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  MatrixView<const float> live() const { return nodes_.view().row_range(0, count_); }

  Points points_;
  Matrix<float> nodes_;
  int count_;
  std::vector<Cell> cells_;
};

}  // namespace

std::unique_ptr<BatchEngine> make_batch(const Points& points, const Points& nodes, int max_nodes) {
  return std::make_unique<CpuBatch>(points, nodes, max_nodes);
}

}  // namespace texelnet::gng::cpu
