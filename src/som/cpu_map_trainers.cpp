#include <numeric>
#include <utility>

#include "som/columns.h"
#include "som/cpu_search.h"
#include "som/cpu_trainers.h"

namespace texelnet::som::cpu {
namespace {

/// Calls `visit(other, weight)` for the units that `unit` has a weight for, in order.
template <class Visit>
void for_each_reached(const MapOptions& options, float radius, int unit, Visit visit) {
  const Grid& grid = options.grid;
  const Neighbourhood::At weights = options.neighbourhood.at(radius);
  const int row = unit / grid.width;
  const float place = float(unit % grid.width) + grid.shift(row);
  for (int y = 0; y < grid.height; ++y) {
    if (!weights.reaches(grid.squared_span(0, y - row))) continue;
    for (int x = 0; x < grid.width; ++x) {
      const float span = grid.squared_span(float(x) + grid.shift(y) - place, y - row);
      if (weights.reaches(span)) visit(y * grid.width + x, weights.falloff(span));
    }
  }
}

/// An epoch sums the rows that each unit wins, and then smooths those sums over the grid. Every sum
/// belongs to one thread and runs in row order, so the number of threads changes nothing.
class BatchTrainer final : public HostTrainer {
 public:
  explicit BatchTrainer(const MapTask& task)
      : HostTrainer(task.steps(), task.start),
        rows_(task.rows),
        options_(task.options),
        origin_(rows_.columns()) {
    if (rows_.sparse() == nullptr) {
      const std::vector<Column> columns = describe_columns(rows_);
      origin_ = means(columns);
      missing_ = any_missing(columns, rows_.rows());
    }
    sums_.reshape(current().rows(), rows_.columns() + (missing_ ? rows_.columns() : 1));
  }

 private:
  void run(Index first, Index count) override {
    for (Index epoch = first; epoch < first + count; ++epoch) {
      sort_rows(search(rows_, current(), options_.power, Search::Wanted::winner));
      const float radius = options_.radius.at(epoch, steps());
#pragma omp parallel
      {
#pragma omp for schedule(dynamic)
        for (int unit = 0; unit < current().rows(); ++unit) sum_rows(unit);
#pragma omp for schedule(dynamic, 4)
        for (int unit = 0; unit < current().rows(); ++unit) move(unit, radius);
      }
    }
  }

  void sort_rows(const std::vector<Match>& matches) {
    starts_.assign(current().rows() + 2, 0);
    for (const Match& match : matches) {
      if (match.unit >= 0) ++starts_[match.unit + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    order_.resize(starts_.back());
    for (Index row = 0; row < rows_.rows(); ++row) {
      if (matches[row].unit >= 0) order_[starts_[matches[row].unit + 1]++] = row;
    }
  }

  /// Short runs are summed in fp32, and the runs in double.
  void sum_rows(int unit) {
    const Index columns = rows_.columns();
    const Index run = rows_.sparse() != nullptr ? 1 << 14 : 64;
    std::vector<double> total(sums_.columns());
    const std::span sums = sums_.row(unit);
    for (Index first = starts_[unit]; first < starts_[unit + 1]; first += run) {
      const Index end = std::min(first + run, starts_[unit + 1]);
      std::ranges::fill(sums, 0.0F);
      for (Index i = first; i < end; ++i) add_row(order_[i], sums);
      if (!missing_) sums[columns] = float(end - first);
      std::ranges::transform(total, sums, total.begin(), std::plus());
    }
    std::ranges::copy(total, sums.begin());
  }

  void add_row(Index row, std::span<float> sums) const {
    if (const SparseMatrix* sparse = rows_.sparse()) {
      for (Index i = sparse->starts[row]; i < sparse->starts[row + 1]; ++i) {
        sums[sparse->indices[i]] += sparse->values[i];
      }
    } else {
      accumulate(rows_.dense().row(row), origin_, sums,
                 missing_ ? sums.subspan(rows_.columns()) : std::span<float>());
    }
  }

  void move(int unit, float radius) {
    std::vector<float> smooth(sums_.columns());
    for_each_reached(options_, radius, unit, [&](int other, float weight) {
      if (starts_[other] < starts_[other + 1]) add_scaled(sums_.row(other), weight, smooth);
    });
    const std::span vector = current().row(unit);
    for (Index x = 0; x < rows_.columns(); ++x) {
      const float weight = smooth[rows_.columns() + (missing_ ? x : 0)];
      if (weight > 0) vector[x] = origin_[x] + smooth[x] / weight;
    }
    if (options_.spherical) normalise(vector);
  }

  Rows rows_;
  MapOptions options_;
  std::vector<float> origin_;
  bool missing_ = false;
  std::vector<Index> order_, starts_;  ///< the rows by their units
  /// For each unit: the sum of its rows about the origin; then their count, or with missing cells a
  /// count for each column.
  Matrix<float> sums_;
};

/// Threads share out the units, if a row is work enough to pay for waking them.
class OnlineTrainer final : public HostTrainer {
 public:
  explicit OnlineTrainer(const MapTask& task)
      : HostTrainer(task.steps(), task.start), task_{task.rows, {}, task.options} {}

 private:
  void run(Index first, Index count) override {
    const MapOptions& options = task_.options;
    Matrix<float>& units = current();
    std::vector<float> row(units.columns());
    std::vector<float> distances(units.rows());
    std::vector<float> rates(units.rows());  // what each unit still owes to `last`
    std::vector<float> last = row;
    const auto catch_up = [&](Index unit) {
      if (rates[unit] == 0) return;
      pull(last, std::exchange(rates[unit], 0), units.row(unit));
      if (options.spherical) normalise(units.row(unit));
    };
    for (Index step = first; step < first + count; ++step) {
      task_.rows.read(task_.online_row(step), row);
      if (is_empty(row)) continue;
#pragma omp parallel for schedule(static) if (units.size() > 50'000)
      for (Index unit = 0; unit < units.rows(); ++unit) {
        catch_up(unit);
        distances[unit] = squared_distance(row, units.row(unit));
      }
      const auto winner = int(std::ranges::min_element(distances) - distances.begin());
      const float rate = options.rate.at(step, steps());
      for_each_reached(options, options.radius.at(step, steps()), winner,
                       [&](int unit, float weight) { rates[unit] = rate * weight; });
      last.swap(row);
    }
    for (Index unit = 0; unit < units.rows(); ++unit) catch_up(unit);
  }

  MapTask task_;
};

}  // namespace

std::unique_ptr<Trainer> make_map_trainer(const MapTask& task) {
  if (task.options.online) return std::make_unique<OnlineTrainer>(task);
  return std::make_unique<BatchTrainer>(task);
}

}  // namespace texelnet::som::cpu
