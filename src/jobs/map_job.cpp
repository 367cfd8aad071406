#include "jobs/map_job.h"

namespace texelnet::jobs {
namespace {

som::Cooling cooling_of(const std::vector<float>& given, som::Cooling usual, bool exponential) {
  if (given.size() > 2) throw UsageError("--radius and --rate take a first and a last value");
  if (!given.empty())
    usual = {given[0], given.size() == 2 ? given[1] : std::min(usual.last, given[0])};
  usual.exponential = exponential;
  return usual;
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

som::MapOptions MapSettings::options(Index rows) const {
  som::MapOptions options = map;
  options.grid = size.empty() ? som::default_grid(rows) : parse_size(size);
  options.grid.hexagonal = grid == "hexagonal";
  options.grid.toroid = topology == "toroid";
  options.neighbourhood.bubble = neighbourhood == "bubble";
  options.neighbourhood.cut_off = !no_cut_off;
  options.online = mode == "online";
  options.spherical = distance == "cosine";
  const bool exponential = cooling == "exponential";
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
  map.preparation = settings.preparation.fit(rows, task.options.spherical);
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
