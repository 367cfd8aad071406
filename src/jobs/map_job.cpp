#include "jobs/map_job.h"

#include "backends/request_settings.h"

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

MapJob::MapJob(const MapSettings& settings, data::RowSet& rows, Matrix<float> start) {
  task.options = settings.options(rows.count());
  map.grid = task.options.grid;
  som::require_room(map.grid, rows.width());
  if (!start.empty() && (start.rows() != map.grid.units() || start.columns() != rows.width())) {
    throw UsageError("the start must have a row for each unit, as wide as the data");
  }
  data::PreparationOptions preparation = settings.preparation;
  preparation.unit_length = task.options.spherical;
  map.preparation = data::Preparation::fit(rows, preparation);
  task.rows = rows.own();
  task.set = &rows;
  task.start = first_units(settings, map, rows, std::move(start));
}

std::vector<som::Match> MapJob::finish(som::Backend& backend, Matrix<float> units) {
  map.units = std::move(units);
  std::vector<som::Match> matches =
      task.ranks().join(backend.search_own(*task.set, map.units, som::euclidean), Ranks::To::first);
  map.hits = som::count_hits(map.grid, matches);
  return matches;
}

}  // namespace texelnet::jobs
