#include "som/reference.h"

namespace texelnet::som::reference {
namespace {

// The formulas below are written from their definitions, and not taken from the types that the
// fast paths use. Only the random order of the rows is shared.

double squared_grid_distance(const Grid& grid, int a, int b) {
  const auto x_of = [&](int unit) {
    const bool shifted = grid.hexagonal && unit / grid.width % 2 == 1;
    return unit % grid.width + (shifted ? 0.5 : 0);
  };
  const int rows_apart = a / grid.width - b / grid.width;
  const int laps = grid.toroid ? 1 : 0;
  double least = INFINITY;
  for (int across = -laps; across <= laps; ++across) {
    for (int down = -laps; down <= laps; ++down) {
      const double x = x_of(a) - x_of(b) + across * grid.width;
      const double y = rows_apart + down * grid.height;
      least = std::min(least, x * x + (grid.hexagonal ? 0.75 : 1) * y * y);
    }
  }
  return least;
}

double neighbourhood_weight(const MapOptions& options, float radius, int unit, int winner) {
  const Neighbourhood& shape = options.neighbourhood;
  const double squared = squared_grid_distance(options.grid, unit, winner);
  // A unit at exactly the radius is inside, though the radius was rounded to fp32.
  const bool outside = squared > (1 + 1e-7) * radius * radius;
  if (shape.bubble) return outside ? 0 : 1;
  const double variance = std::pow(double(shape.sigma) * radius, 2);
  if ((shape.cut_off && outside) || squared > 100 * variance) return 0;
  return std::exp(-squared / (2 * variance));
}

float cooled(const Cooling& cooling, Index step, Index steps) {
  if (step == 0) return cooling.first;
  const double first = cooling.first;
  return float(cooling.exponential
                   ? first * std::exp(std::log(cooling.last / first) * double(step) / double(steps))
                   : std::lerp(first, cooling.last, double(step) / double(steps - 1)));
}

void scale_to_length_one(std::span<float> unit) {
  const double length = distance(unit, std::vector<float>(unit.size()));
  for (float& value : unit) value = length > 0 ? float(value / length) : 0;
}

/// The nearest of the units that are `allowed`, or -1.
template <class Allowed>
Index nearest(std::span<const float> row, const Matrix<float>& units, Allowed allowed,
              float power = euclidean) {
  Index best = -1;
  double least = INFINITY;
  const bool has_cells = !std::ranges::all_of(row, [](float cell) { return std::isnan(cell); });
  for (Index unit = 0; unit < units.rows() && has_cells; ++unit) {
    if (!allowed(unit)) continue;
    const double found = distance(row, units.row(unit), power);
    if (found < least) std::tie(best, least) = std::pair(unit, found);
  }
  return best;
}

bool any(Index /*unit*/) { return true; }

void pull(std::span<const float> row, double rate, std::span<float> unit) {
  for (std::size_t x = 0; x < row.size(); ++x) {
    if (!std::isnan(row[x])) unit[x] = float(unit[x] + rate * (double(row[x]) - unit[x]));
  }
}

double weight_of(const MapTask& task, Index row) {
  return task.weights.empty() ? 1 : task.weights[row];
}

void batch_epoch(const Matrix<float>& rows, const MapTask& task, float radius,
                 Matrix<float>& units) {
  const MapOptions& options = task.options;
  const std::vector<Match> matches = search(rows, units, options.power);
  for (int unit = 0; unit < units.rows(); ++unit) {
    std::vector<double> sums(units.columns());
    std::vector<double> weights(units.columns());
    for (Index row = 0; row < rows.rows(); ++row) {
      if (matches[row].unit < 0) continue;
      const double weight =
          weight_of(task, row) * neighbourhood_weight(options, radius, unit, matches[row].unit);
      for (Index x = 0; x < units.columns() && weight > 0; ++x) {
        if (std::isnan(rows(row, x))) continue;
        sums[x] += weight * rows(row, x);
        weights[x] += weight;
      }
    }
    for (Index x = 0; x < units.columns(); ++x) {
      if (weights[x] > 0) units(unit, x) = float(sums[x] / weights[x]);
    }
    if (options.spherical) scale_to_length_one(units.row(unit));
  }
}

void online_step(std::span<const float> row, const MapOptions& options, float radius, double rate,
                 Matrix<float>& units) {
  const auto winner = int(nearest(row, units, any));
  for (int unit = 0; unit < units.rows() && winner >= 0; ++unit) {
    const double weight = neighbourhood_weight(options, radius, unit, winner);
    pull(row, rate * weight, units.row(unit));
    if (options.spherical && weight > 0) scale_to_length_one(units.row(unit));
  }
}

Index count_clusters(MatrixView<const float> rows, Index cap) {
  const auto squared = [&](Index a, Index b) {
    return std::pow(distance(rows.row(a), rows.row(b)), 2);
  };
  double largest = 0;
  for (Index a = 0; a < rows.rows(); ++a) {
    for (Index b = 0; b < a; ++b) largest = std::max(largest, squared(a, b));
  }
  for (int percent = 5;; percent += 5) {
    std::vector<bool> covered(rows.rows());
    Index count = 0;
    for (Index a = 0; a < rows.rows(); ++a) {
      if (covered[a]) continue;
      ++count;
      for (Index b = a; b < rows.rows(); ++b) {
        if (squared(a, b) <= percent / 100.0 * largest) covered[b] = true;
      }
    }
    if (count <= cap) return count;
  }
}

}  // namespace

double distance(std::span<const float> row, std::span<const float> unit, float power) {
  double sum = 0;
  for (std::size_t x = 0; x < row.size(); ++x) {
    if (std::isnan(row[x])) continue;
    const double gap = std::abs(double(row[x]) - unit[x]);
    if (std::isinf(power)) {
      sum = std::max(sum, gap);
    } else {
      sum += power == euclidean ? gap * gap : std::pow(gap, power);
    }
  }
  if (std::isinf(power)) return sum;
  return power == euclidean ? std::sqrt(sum) : std::pow(sum, 1.0 / power);
}

std::vector<Match> search(const data::Rows& rows, const Matrix<float>& units, float power) {
  std::vector<Match> matches(rows.rows());
#pragma omp parallel for
  for (Index y = 0; y < rows.rows(); ++y) {
    std::vector<float> row(rows.columns());
    rows.read(y, row);
    const Index best = nearest(row, units, any, power);
    if (best < 0) continue;
    const Index second = nearest(
        row, units, [&](Index unit) { return unit != best; }, power);
    matches[y] = {std::int32_t(best), std::int32_t(second),
                  float(distance(row, units.row(best), power))};
  }
  return matches;
}

double search_error(const data::Rows& rows, const Matrix<float>& units,
                    std::span<const Match> found) {
  const std::vector<Match> wanted = search(rows, units);
  if (found.size() != wanted.size()) return INFINITY;
  double error = 0;
  std::vector<float> row(rows.columns());
  const auto compare = [&](double got, double right) {
    if (got != right)
      error = std::max(error, std::isnan(got) ? INFINITY : std::abs(got / right - 1));
  };
  const auto compare_units = [&](Index got, Index right) {
    if (got == right) return;
    if (got < 0 || right < 0 || got >= units.rows()) return compare(NAN, 1);
    compare(distance(row, units.row(got)), distance(row, units.row(right)));
  };
  for (Index y = 0; y < rows.rows(); ++y) {
    rows.read(y, row);
    if (found[y].unit >= 0 && found[y].unit == found[y].second) return INFINITY;
    compare_units(found[y].unit, wanted[y].unit);
    compare_units(found[y].second, wanted[y].second);
    compare(found[y].distance, wanted[y].distance);
  }
  return error;
}

Matrix<float> train(const MapTask& task, Index first, Index count) {
  const MapOptions& options = task.options;
  const Matrix<float> rows = task.rows.to_dense();
  Matrix<float> units = task.start;
  for (Index step = first; step < first + count; ++step) {
    const float radius = cooled(options.radius, step, task.steps());
    if (options.online) {
      const Index row = task.online_row(step);
      online_step(rows.row(row), options, radius,
                  weight_of(task, row) * cooled(options.rate, step, task.steps()), units);
    } else {
      batch_epoch(rows, task, radius, units);
    }
  }
  return units;
}

std::vector<Index> count_clusters(const ByClass& rows, Index cap) {
  std::vector<Index> counts(rows.classes());
  for (Index which = 0; which < rows.classes(); ++which) {
    counts[which] = count_clusters(rows.of(which), cap);
  }
  return counts;
}

Matrix<float> train(const ByClass& rows, ByClass prototypes, const PaperRule& rule) {
  for (Index which = 0; which < rows.classes(); ++which) {
    const auto is_own = [&](Index unit) { return prototypes.class_of(unit) == which; };
    Matrix<float> frozen;
    for (Index epoch = 0; epoch < rule.epochs; ++epoch) {
      for (Index i = 0; i < rows.count(which); ++i) {
        if (i % rule.block == 0) frozen = prototypes.vectors;
        const std::span row = rows.of(which).row(i);
        const double rate = rule.first_rate * std::pow(double(rule.decay), epoch);
        pull(row, rate, prototypes.vectors.row(nearest(row, frozen, is_own)));
      }
    }
  }
  return prototypes.vectors;
}

Matrix<float> train(const ByClass& rows, ByClass prototypes, const Glvq& rule) {
  const Index count = rows.vectors.rows();
  Matrix<float> frozen;
  for (Index epoch = 0; epoch < rule.epochs; ++epoch) {
    for (Index i = 0; i < count; ++i) {
      if (i % rule.batch == 0) frozen = prototypes.vectors;
      const Index picked = rule.row(epoch, i, count);
      const std::span row = rows.vectors.row(picked);
      const auto is_own = [&](Index unit) {
        return prototypes.class_of(unit) == rows.class_of(picked);
      };
      const Index own = nearest(row, frozen, is_own);
      const Index other = nearest(row, frozen, std::not_fn(is_own));
      const double near = std::pow(distance(row, frozen.row(own)), 2);
      const double far = std::pow(distance(row, frozen.row(other)), 2);
      if (near + far == 0) continue;
      const double loss = 1 / (1 + std::exp(-rule.steepness * (near - far) / (near + far)));
      const double done = double(epoch * count + i - i % rule.batch) / double(rule.epochs * count);
      const double step = rule.first_step * (1 - done) * 16 * loss * (1 - loss) * rule.spread /
                          (near + far + rule.spread);
      pull(row, step * far / (near + far), prototypes.vectors.row(own));
      pull(row, -step * near / (near + far), prototypes.vectors.row(other));
    }
  }
  return prototypes.vectors;
}

double relative_error(const Matrix<float>& got, const Matrix<float>& wanted) {
  if (got.rows() != wanted.rows() || got.columns() != wanted.columns()) return INFINITY;
  std::vector<double> mean(wanted.columns());
  for (Index i = 0; i < wanted.size(); ++i) {
    mean[i % wanted.columns()] += wanted.values()[i] / double(wanted.rows());
  }
  double error = 0;
  double size = 0;
  for (Index i = 0; i < wanted.size(); ++i) {
    error += std::pow(double(got.values()[i]) - wanted.values()[i], 2);
    size += std::pow(double(wanted.values()[i]) - mean[i % wanted.columns()], 2);
  }
  return std::isnan(error) ? INFINITY : std::sqrt(size > 0 ? error / size : error);
}

}  // namespace texelnet::som::reference
