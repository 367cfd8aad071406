#include "gng/strays.h"

#include <cmath>

#include "data/rows.h"
#include "gng/cpu_backend.h"
#include "gng/fitting.h"

namespace texelnet::gng {
namespace {

bool is_origin(std::span<const double> point) {
  return std::ranges::all_of(point, [](double value) { return value == 0; });
}

/// The box that holds the bulk of some points: all but a hundredth of them at each face.
struct Bulk {
  std::vector<double> low, high;
  double side = 0;  ///< the longest

  Bulk(const Matrix<double>& points, std::span<const Index> rows) {
    const Index count = std::min<Index>(std::ssize(rows), 20'000);
    const Index margin = divide_up(count, 100);
    std::vector<double> values(count);
    for (Index x = 0; x < points.columns(); ++x) {
      for (Index i = 0; i < count; ++i) values[i] = points(rows[i * std::ssize(rows) / count], x);
      for (auto [face, rank] : {std::pair(&low, margin), std::pair(&high, count - 1 - margin)}) {
        std::ranges::nth_element(values, values.begin() + rank);
        face->push_back(values[rank]);
      }
      side = std::max(side, high[x] - low[x]);
    }
  }

  /// Along the axis on which the point is farthest outside.
  double distance(std::span<const double> point) const {
    double farthest = 0;
    for (std::size_t x = 0; x < point.size(); ++x)
      farthest = std::max({farthest, low[x] - point[x], point[x] - high[x]});
    return farthest;
  }
};

}  // namespace

std::vector<Index> stray_points(const Matrix<double>& points) {
  // Scanners write zeros for each missing return, so any number of those count as one point.
  std::vector<Index> rows;
  std::vector<Index> zeros;
  for (Index y = 0; y < points.rows(); ++y) {
    if (std::ranges::all_of(points.row(y), [](double value) { return std::isfinite(value); }))
      (is_origin(points.row(y)) ? zeros : rows).push_back(y);
  }
  constexpr std::size_t fewest = 50;
  if (rows.size() < fewest) return {};
  const Bulk bulk(points, rows);
  if (bulk.side == 0) return {};

  std::vector<std::pair<double, Index>> outside;
  for (const Index y : rows) {
    if (const double distance = bulk.distance(points.row(y)); distance > 0)
      outside.emplace_back(distance, y);
  }
  std::ranges::sort(outside);
  // A table's columns often have long tails, and a scan's surfaces have none.
  const double gap = bulk.side * (points.columns() == 3 ? 0.5 : 3);
  const Index count = std::ssize(rows);
  const Index most = std::min(divide_up(count, 100), std::max<Index>(count / 1000, 100));
  double reach = 0;  // of the points that are kept
  std::vector<Index> strays;
  for (Index i = 0; i < std::ssize(outside); ++i) {
    const auto [distance, y] = outside[i];
    if (std::ssize(outside) - i <= most && distance > 2 * reach + gap) {
      strays.push_back(y);
    } else {
      reach = distance;
    }
  }
  // Zeros may be a cluster like any other, unless they are few, or very far.
  const double zeros_gap = std::ssize(zeros) <= most ? gap : 100 * bulk.side;
  if (!zeros.empty() && bulk.distance(points.row(zeros[0])) > 2 * reach + zeros_gap)
    strays.insert(strays.end(), zeros.begin(), zeros.end());
  std::ranges::sort(strays);
  return strays;
}

double share_of_stray_nodes(const Points& nodes, const Points& points) {
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  const std::vector<Key> nearest = cpu->nearest(points, nodes);
  std::vector<bool> has_won(nodes.count());
  for (const Key key : nearest) has_won[node_of(key)] = true;
  std::vector<Index> idle;
  for (int node = 0; node < nodes.count(); ++node) {
    if (!has_won[node]) idle.push_back(node);
  }
  if (idle.empty()) return 0;
  const Points losers{
      data::Rows(nodes.values).gather(std::ssize(idle), [&](Index i) { return idle[i]; }),
      nodes.dimensions};
  const double error = rms_error(nearest);
  const auto is_far = [&](Key key) { return value_of(key) > error * error; };
  return double(std::ranges::count_if(cpu->nearest(losers, points), is_far)) / nodes.count();
}

}  // namespace texelnet::gng
