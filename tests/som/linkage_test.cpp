#include <numeric>

#include "som/map.h"
#include "som/reference.h"
#include "support/maps.h"

namespace texelnet::som {
namespace {

/// Joins the two clusters whose units lie nearest on average, and numbers all by their first units.
void join_nearest(const Matrix<float>& units, std::vector<Index>& clusters) {
  std::map<std::pair<Index, Index>, std::pair<double, double>> sums;
  for (Index a = 0; a < units.rows(); ++a) {
    for (Index b = 0; b < units.rows(); ++b) {
      if (clusters[a] >= clusters[b]) continue;
      auto& [sum, count] = sums[{clusters[a], clusters[b]}];
      sum += reference::distance(units.row(a), units.row(b));
      ++count;
    }
  }
  const auto mean = [](const auto& one) { return one.second.first / one.second.second; };
  const auto [kept, gone] = std::ranges::min_element(sums, {}, mean)->first;
  for (Index& cluster : clusters)
    cluster = cluster == gone ? kept : cluster - Index(cluster > gone);
}

}  // namespace

TEST_CASE("average linkage gives the clusters of its definition, for every count") {
  for (const Index columns : {1, 3, 20}) {
    const Matrix<float> units = test::make_rows(42, columns, columns);
    std::vector<Index> wanted(42);
    std::iota(wanted.begin(), wanted.end(), 0);
    for (Index count = 42; count > 0; --count) {
      CHECK_EQ(cluster_units({7, 6}, units, count, Linkage::average), wanted);
      if (count > 1) join_nearest(units, wanted);
    }
  }
  CHECK_EQ(std::ranges::max(cluster_units({3, 3}, Matrix<float>(9, 2), 4, Linkage::average)), 3);
}

TEST_CASE("no edge of the spanning tree can be replaced by a shorter one") {
  const Matrix<float> units = test::make_rows(30, 4);
  const auto edges = spanning_tree(units);
  REQUIRE_EQ(edges.size(), 29);
  const auto length = [&](int a, int b) { return reference::distance(units.row(a), units.row(b)); };
  for (const auto& [cut_from, cut_to] : edges) {
    std::vector<bool> is_beyond(30);
    for (const auto& [from, to] : edges) is_beyond[to] = to == cut_to || is_beyond[from];
    double shortest = INFINITY;
    for (int pair = 0; pair < 30 * 30; ++pair) {
      if (is_beyond[pair / 30] && !is_beyond[pair % 30])
        shortest = std::min(shortest, length(pair / 30, pair % 30));
    }
    CHECK_EQ(length(cut_from, cut_to), shortest);
  }
}

}  // namespace texelnet::som
