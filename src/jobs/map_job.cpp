#include "jobs/map_job.h"

#include <numeric>

#include "backends/request_settings.h"
#include "io/table/labels.h"

namespace texelnet::jobs {
namespace {

som::Cooling cooling_of(const std::vector<float>& given, som::Cooling cooling, bool exponential) {
  if (given.size() > 2) throw UsageError("--radius and --rate take a first and a last value");
  if (!given.empty())
    cooling = {given[0], given.size() == 2 ? given[1] : std::min(cooling.last, given[0])};
  cooling.exponential = exponential;
  return cooling;
}

Matrix<float> first_units(const MapSettings& settings, const som::Map& map,
                          const data::RowSet& rows, data::AnyMatrix given) {
  if (data::Rows(given).rows() > 0) {
    map.preparation.apply(given);
    return std::get<Matrix<float>>(std::move(given));
  }
  if (settings.start == "random") return som::rows_start(rows, map.grid.units(), settings.map.seed);
  Matrix<float> units = som::pca_start(rows, map.grid);
  for (Index unit = 0; unit < units.rows() && map.preparation.unit_length; ++unit) {
    data::normalise(units.row(unit));
  }
  return units;
}

/// Repeats each row as its weight says, by systematic resampling. Whole weights of a modest sum
/// come out exactly.
data::AnyMatrix resampled(const data::RowSet& rows, std::span<const float> weights) {
  const double total = std::reduce(weights.begin(), weights.end(), 0.0);
  const auto used = double(std::ranges::count_if(weights, [](float one) { return one > 0; }));
  const double most = std::max(0x1p26 / double(rows.width()), 16.0);
  std::vector<Index> numbers(
      Index(std::min(std::clamp(std::round(total), used, 1e5 + used), most)));
  Index row = 0;
  double reached = weights[0];
  for (Index i = 0; i < std::ssize(numbers); ++i) {
    const double place = (double(i) + 0.5) * total / double(numbers.size());
    while (reached <= place && row + 1 < rows.count()) reached += weights[++row];
    numbers[i] = row;
  }
  return rows.pick(numbers);
}

}  // namespace

void MapSettings::declare(SettingList& list) {
  list.option("--size", size,
              "The units across and down, such as 30x20 (about 5 * sqrt(rows) in all)");
  list.option("--epochs", map.epochs, "The number of passes over the rows").between(0, 1e6);
  list.choice("--mode", map.online, {"batch", "online"},
              "Whether the map learns from all rows at once, or from one after another");
  list.choice("--grid", map.grid.hexagonal, {"rectangular", "hexagonal"}, "The shape of a unit");
  list.choice("--topology", map.grid.toroid, {"planar", "toroid"},
              "The shape of the map; on a toroid, opposite edges meet");
  list.choice("--neighbourhood", map.neighbourhood.bubble, {"gaussian", "bubble"},
              "How a row pulls the units around its best-matching unit");
  list.option("--sigma", map.neighbourhood.sigma,
              "The standard deviation of the Gaussian, as a share of the radius")
      .between(1e-3, 1e3);
  list.flag("--no-cut-off", map.neighbourhood.cut_off, "Let the Gaussian reach past the radius");
  list.option("--radius", radius,
              "The neighbourhood's first radius in units, and its last (half the shorter side, 1)")
      .comma_separated(2)
      .between(1e-3, 1e6);
  list.option("--rate", rate,
              "The first learning rate of online training, and its last (0.5, 0.01)")
      .comma_separated(2)
      .between(1e-9, 1);
  list.choice("--cooling", map.radius.exponential, {"linear", "exponential"},
              "How the radius and the learning rate fall");
  list.option("--start", start,
              "The first units: pca, random (rows), or a table or .wts file of units");
  list.choice("--distance", map.spherical, {"euclidean", "cosine"},
              "The distance from a row to a unit; cosine scales both to length 1");
  jobs::declare(list, preparation);
  list.option("--seed", map.seed, "The seed of a random start, and of the order of online rows");
  backends::declare_cuda_or_cpu(list, backend);
}

som::MapOptions MapSettings::options(Index rows) const {
  som::MapOptions options = map;
  options.grid = size.empty() ? som::default_grid(rows) : parse_size(size);
  options.grid.hexagonal = map.grid.hexagonal;
  options.grid.toroid = map.grid.toroid;
  const bool exponential = map.radius.exponential;
  options.radius = cooling_of(radius, {som::default_radius(options.grid), 1}, exponential);
  options.rate = cooling_of(rate, options.rate, exponential);
  return options;
}

MapJob::MapJob(const MapSettings& settings, data::RowSet& rows, Matrix<float> start,
               std::span<const float> weights) {
  // The size, the scaling and the start follow from the rows as their weights would repeat them.
  data::AnyMatrix repeated = weights.empty() ? data::AnyMatrix() : resampled(rows, weights);
  std::optional<data::HostRows> weighted;
  data::RowSet& typical = weights.empty() ? rows : weighted.emplace(&repeated);
  task.options = settings.options(typical.count());
  map.grid = task.options.grid;
  som::require_room(map.grid, rows.width());
  if (!start.empty() && (start.rows() != map.grid.units() || start.columns() != rows.width())) {
    throw UsageError("the start must have a row for each unit, as wide as the data");
  }
  data::PreparationOptions preparation = settings.preparation;
  preparation.unit_length = task.options.spherical;
  map.preparation = data::Preparation::fit(typical, preparation);
  if (weighted) rows.apply(map.preparation);
  task.rows = rows.own();
  task.set = &rows;
  task.start = first_units(settings, map, typical, std::move(start));
  weigh(weights);
}

MapJob::MapJob(const MapSettings& settings, data::RowSet& rows, som::Map trained,
               std::span<const float> weights)
    : map(std::move(trained)), earlier_hits_(map.hits) {
  if (rows.width() != map.preparation.columns) throw Error("the rows do not fit the model");
  rows.apply(map.preparation);
  task = {rows.own(), map.units, settings.options(rows.count()), &rows};
  som::MapOptions& options = task.options;
  options.grid = map.grid;
  options.spherical = map.preparation.unit_length;
  options.epochs = 1;
  options.radius.first = options.radius.last;
  options.rate.first = options.rate.last;
  weigh(weights);
}

void MapJob::weigh(std::span<const float> weights) {
  if (weights.empty()) return;
  const float greatest = std::ranges::max(weights);
  for (const float weight : weights) relative_weights_.push_back(weight / greatest);
  task.weights = relative_weights_;
}

// A map's hits count rows, so these weights have a mean of 1.
std::vector<double> MapJob::weighted_hits(std::span<const som::Match> matches) const {
  const std::span weights = task.weights;
  const double factor = double(weights.size()) / std::reduce(weights.begin(), weights.end(), 0.0);
  std::vector<double> hits(map.grid.units());
  for (std::size_t row = 0; row < matches.size(); ++row) {
    if (matches[row].unit >= 0)
      hits[matches[row].unit] += weights.empty() ? 1 : factor * weights[row];
  }
  return hits;
}

std::vector<som::Match> MapJob::finish(som::Backend& backend, Matrix<float> units) {
  const auto search = [&] {
    return task.ranks().join(backend.search_own(*task.set, map.units, som::euclidean),
                             Ranks::To::first);
  };
  if (earlier_hits_.empty() || task.options.online) {
    map.units = std::move(units);
  } else {
    som::blend_units(map, units, weighted_hits(search()),
                     task.options.neighbourhood.at(task.options.radius.last));
  }
  std::vector<som::Match> matches = search();
  map.hits = som::count_hits(map.grid, matches);
  for (std::size_t unit = 0; unit < earlier_hits_.size(); ++unit)
    map.hits[unit] += earlier_hits_[unit];
  return matches;
}

som::Placement MapJob::train(som::Backend& backend, const Progress& progress) {
  std::unique_ptr<som::Trainer> trainer = backend.make_trainer(task);
  trainer->step_to_end(progress);
  Matrix<float> units = trainer->units();  // Their memory is made while a GPU is still at work.
  std::optional<som::Placement> placement;
  if (earlier_hits_.empty()) placement = trainer->place_rows();
  trainer.reset();
  if (placement) {
    map.units = std::move(units);
    map.hits = placement->hits;
    return std::move(*placement);
  }
  const std::vector<som::Match> matches = finish(backend, std::move(units));
  return {som::winners_of(matches), som::count_hits(map.grid, matches),
          som::quality(map.grid, matches)};
}

void count_labels(som::Map& map, std::span<const std::int32_t> winners,
                  std::span<const std::string> labels) {
  if (labels.empty()) return;
  map.label_counts.resize(map.grid.units());
  // The labels that the map has come first, so that they keep their spelling.
  std::vector<std::string> all;
  for (const auto& counts : map.label_counts) {
    for (const auto& [label, count] : counts) all.push_back(label);
  }
  const std::size_t known = all.size();
  all.insert(all.end(), labels.begin(), labels.end());
  const io::Classes classes(all);
  for (std::size_t row = 0; row < winners.size(); ++row) {
    if (const Index which = classes.of_rows[known + row]; which >= 0 && winners[row] >= 0)
      ++map.label_counts[winners[row]][classes.names[which]];
  }
  // Of equally common labels, a unit takes the first in the classes' order.
  std::map<std::string, Index> order;
  for (const std::string& name : classes.names) order.emplace(name, std::ssize(order));
  map.labels.clear();
  for (const auto& counts : map.label_counts) {
    const auto commonest = std::ranges::max_element(
        counts, {}, [&](const auto& one) { return std::pair(one.second, -order[one.first]); });
    map.labels.push_back(commonest == counts.end() ? "" : commonest->first);
  }
}

void declare(SettingList& list, som::Linkage& linkage) {
  list.choice("--linkage", linkage, {som::linkage_names.begin(), som::linkage_names.end()},
              "How units join: ward gives connected clusters of like size, and average keeps "
              "large populations whole");
}

}  // namespace texelnet::jobs
