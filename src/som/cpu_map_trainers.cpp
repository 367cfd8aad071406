#include <numeric>
#include <utility>

#include "core/flush_to_zero.h"
#include "data/columns.h"
#include "som/cpu_search.h"
#include "som/cpu_smoothing.h"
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
/// belongs to one thread and runs in row order, so the number of threads changes nothing. The sums
/// are doubles, so the number of ranks hardly ever changes a bit either.
class BatchTrainer final : public HostTrainer {
 public:
  explicit BatchTrainer(const MapTask& task)
      : HostTrainer(task.steps(), task.start),
        rows_(task.rows),
        weights_(task.weights),
        options_(task.options),
        ranks_(task.ranks()),
        origin_(rows_.columns()),
        has_won_(current().rows()) {
    if (rows_.sparse() == nullptr) {
      const std::vector<data::Column> columns = task.columns();
      origin_ = data::means(columns);
      missing_ = data::any_missing(columns, task.all_rows());
    }
    totals_.reshape(current().rows(), rows_.columns() + (missing_ ? rows_.columns() : 1));
    sums_.reshape(totals_.rows(), totals_.columns());
  }

 private:
  /// The ranks take tiles in turn, since those in the middle of the grid have the most work.
  static constexpr int tile_units = Smoothing::tile_units;

  void run(Index first, Index count) override {
    const auto units = int(current().rows());
    for (Index epoch = first; epoch < first + count; ++epoch) {
      sort_rows(search(rows_, current(), options_.power, Search::Wanted::winner));
#pragma omp parallel for schedule(dynamic)
      for (int unit = 0; unit < units; ++unit) sum_rows(unit);
      ranks_.sum(totals_.values());
#pragma omp parallel for
      for (int unit = 0; unit < units; ++unit) round_sums(unit);
      const float radius = options_.radius.at(epoch, steps());
      const Smoothing smoothing(options_.grid, options_.neighbourhood.at(radius), sums_, has_won_);
      smoothing.prefers_columns() ? move_by_columns(smoothing) : move_by_tiles(smoothing);
    }
  }

  void exchange_units() {
    const std::size_t bytes = current().row(0).size_bytes();
    const auto owner = [&](Index unit) { return unit / tile_units % ranks_.count(); };
    std::string own;
    for (Index unit = 0; unit < current().rows(); ++unit) {
      if (owner(unit) == ranks_.rank())
        own.append(reinterpret_cast<const char*>(&current()(unit, 0)), bytes);
    }
    const std::vector<std::string> all = ranks_.gather(std::move(own), Ranks::To::all);
    std::vector<std::size_t> taken(all.size());
    for (Index unit = 0; unit < current().rows(); ++unit) {
      std::memcpy(&current()(unit, 0), &all[owner(unit)][taken[owner(unit)]], bytes);
      taken[owner(unit)] += bytes;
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

  void sum_rows(int unit) {
    const std::span totals = totals_.row(unit);
    std::ranges::fill(totals, 0.0);
    if (!weights_.empty()) {
      for (Index i = starts_[unit]; i < starts_[unit + 1]; ++i) add_weighted_row(order_[i], totals);
      return;
    }
    for (Index i = starts_[unit]; i < starts_[unit + 1]; ++i) add_row(order_[i], totals);
    if (!missing_) totals.back() = double(starts_[unit + 1] - starts_[unit]);
  }

  void round_sums(int unit) {
    std::ranges::copy(totals_.row(unit), sums_.row(unit).begin());
    has_won_[unit] = char(std::ranges::max(sums_.row(unit).subspan(rows_.columns())) > 0);
  }

  void add_row(Index row, std::span<double> sums) const {
    if (const data::SparseMatrix* sparse = rows_.sparse()) {
      for (Index i = sparse->starts[row]; i < sparse->starts[row + 1]; ++i) {
        sums[sparse->indices[i]] += sparse->values[i];
      }
    } else {
      simd::accumulate(rows_.dense().row(row), origin_, sums,
                       missing_ ? sums.subspan(rows_.columns()) : std::span<double>());
    }
  }

  void add_weighted_row(Index row, std::span<double> sums) const {
    const double weight = weights_[row];
    if (!missing_) sums.back() += weight;
    if (const data::SparseMatrix* sparse = rows_.sparse()) {
      for (Index i = sparse->starts[row]; i < sparse->starts[row + 1]; ++i)
        sums[sparse->indices[i]] += weight * sparse->values[i];
      return;
    }
    for (Index x = 0; x < rows_.columns(); ++x) {
      const float cell = rows_.dense()(row, x);
      if (std::isnan(cell)) continue;
      sums[x] += weight * (cell - origin_[x]);
      if (missing_) sums[rows_.columns() + x] += weight;
    }
  }

  void move_by_tiles(const Smoothing& smoothing) {
    const int tiles = divide_up(options_.grid.units(), tile_units);
    const int rank = ranks_.rank();
    const int ranks = ranks_.count();
#pragma omp parallel for schedule(dynamic)
    for (int tile = rank; tile < tiles; tile += ranks) {
      const Matrix<float> smooth = smoothing.tile(tile * tile_units);
      for (int i = 0; i < smooth.rows(); ++i) move(tile * tile_units + i, smooth.row(i));
    }
    if (ranks > 1) exchange_units();
  }

  /// Every rank does them all, which is quicker than an exchange.
  void move_by_columns(const Smoothing& smoothing) {
    const int width = options_.grid.width;
#pragma omp parallel for schedule(dynamic)
    for (int x = 0; x < width; ++x) {
      const Matrix<float> smooth = smoothing.column(x);
      for (int y = 0; y < smooth.rows(); ++y) move(y * width + x, smooth.row(y));
    }
  }

  void move(int unit, std::span<const float> smooth) {
    const std::span vector = current().row(unit);
    for (Index x = 0; x < rows_.columns(); ++x) {
      const float weight = smooth[rows_.columns() + (missing_ ? x : 0)];
      if (weight > 0) vector[x] = origin_[x] + smooth[x] / weight;
    }
    if (options_.spherical) data::normalise(vector);
  }

  data::Rows rows_;
  std::span<const float> weights_;
  MapOptions options_;
  const Ranks& ranks_;
  std::vector<float> origin_;
  std::vector<char> has_won_;
  bool missing_ = false;
  std::vector<Index> order_, starts_;  ///< the rows by their units
  /// For each unit: the sum of its rows about the origin; then their count, or with missing cells a
  /// count for each column.
  Matrix<double> totals_;
  Matrix<float> sums_;  ///< the same, over all ranks
};

/// Threads share out the units, if a row is work enough to pay for waking them.
class OnlineTrainer final : public HostTrainer {
 public:
  explicit OnlineTrainer(const MapTask& task)
      : HostTrainer(task.steps(), task.start),
        task_{task.rows, {}, task.options, nullptr, task.weights} {}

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
      simd::pull(last, std::exchange(rates[unit], 0), units.row(unit));
      if (options.spherical) data::normalise(units.row(unit));
    };
    for (Index step = first; step < first + count; ++step) {
      const Index number = task_.online_row(step);
      task_.rows.read(number, row);
      if (data::is_empty(row)) continue;
#pragma omp parallel if (units.size() > 50'000)
      {
        [[maybe_unused]] const FlushToZero flush;
#pragma omp for schedule(static) nowait
        for (Index unit = 0; unit < units.rows(); ++unit) {
          catch_up(unit);
          distances[unit] = simd::squared_distance(row, units.row(unit));
        }
      }
      const auto winner = int(std::ranges::min_element(distances) - distances.begin());
      const float rate =
          options.rate.at(step, steps()) * (task_.weights.empty() ? 1 : task_.weights[number]);
      for_each_reached(options, options.radius.at(step, steps()), winner,
                       [&](int unit, float weight) { rates[unit] = rate * weight; });
      last.swap(row);
    }
    [[maybe_unused]] const FlushToZero flush;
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
