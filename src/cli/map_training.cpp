#include "map_training.h"

#include "core/strings.h"
#include "io/labels.h"
#include "som/columns.h"

namespace texelnet::cli {
namespace {

som::Cooling cooling_of(const std::vector<float>& given, som::Cooling usual, bool exponential) {
  if (given.size() > 2) throw UsageError("--radius and --rate take a first and a last value");
  if (!given.empty())
    usual = {given[0], given.size() == 2 ? given[1] : std::min(usual.last, given[0])};
  usual.exponential = exponential;
  return usual;
}

Matrix<float> first_units(const MapArguments& arguments, const som::Map& map, const Rows& rows) {
  const std::string kind = lower_case(arguments.start);
  if (kind == "random") return som::rows_start(rows, map.grid.units(), arguments.map.seed);
  if (kind == "pca") {
    Matrix<float> units = som::pca_start(rows, map.grid);
    for (Index unit = 0; unit < units.rows() && map.preparation.unit_length; ++unit) {
      som::normalise(units.row(unit));
    }
    return units;
  }
  AnyMatrix given = read_codebook(arguments.start, map.grid, map.inputs, map.preparation.columns);
  map.preparation.apply(given);
  return std::get<Matrix<float>>(std::move(given));
}

std::vector<std::string> unit_labels(const som::Grid& grid, std::span<const som::Match> matches,
                                     const std::vector<std::string>& row_labels) {
  if (row_labels.empty()) return {};
  const io::Classes classes(row_labels);
  std::vector<std::string> labels;
  for (const Index which : som::majority_classes(grid, matches, classes.of_rows)) {
    labels.push_back(which < 0 ? "" : classes.names[which]);
  }
  return labels;
}

}  // namespace

void MapArguments::declare(const Command& command) {
  data_options(command, data, samples);
  label_options(command, samples);
  command.option("--size", size,
                 "Units across and down, such as 30x20 (about 5 * sqrt(rows) in all)");
  command.option("--epochs", map.epochs, "Passes over the rows").between(0, 1e6);
  command.option("--mode", mode, "All rows at once, or one by one").one_of({"batch", "online"});
  command.option("--grid", grid, "The shape of a unit").one_of({"rectangular", "hexagonal"});
  command.option("--topology", topology, "On a toroid, opposite edges meet")
      .one_of({"planar", "toroid"});
  command.option("--neighbourhood", neighbourhood, "How a winner pulls the units around it")
      .one_of({"gaussian", "bubble"});
  command.option("--sigma", map.neighbourhood.sigma, "The Gaussian's, as a share of the radius")
      .between(1e-3, 1e3);
  command.flag("--no-cut-off", no_cut_off, "Let the Gaussian reach past the radius");
  command.option("--radius", radius, "FIRST[,LAST] in units (half the shorter side, 1)")
      .comma_separated()
      .between(1e-3, 1e6);
  command.option("--rate", rate, "FIRST[,LAST] of online training (0.5, 0.01)")
      .comma_separated()
      .between(1e-9, 1);
  command.option("--cooling", cooling, "How the radius and the rate fall")
      .one_of({"linear", "exponential"});
  command.option("--start", start, "pca, random (rows), or a table or .wts of units");
  command.option("--distance", distance, "cosine scales rows and units to length 1")
      .one_of({"euclidean", "cosine"});
  preparation.declare(command);
  command.option("--seed", map.seed, "For a random start, and the order of online rows");
  command.cuda_or_cpu_option(backend);
}

som::MapOptions MapArguments::options(Index rows) const {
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

MapTraining::MapTraining(const MapArguments& arguments)
    : samples(io::read_samples(arguments.data, arguments.samples)) {
  task.options = arguments.options(Rows(samples.rows).rows());
  som::require_room(task.options.grid, Rows(samples.rows).columns());
  PreparationArguments preparation = arguments.preparation;
  preparation.options.unit_length = task.options.spherical;
  map.grid = task.options.grid;
  map.inputs = samples.inputs;
  map.preparation = preparation.fit(samples);
  task.rows = samples.rows;
  task.start = first_units(arguments, map, task.rows);
}

std::vector<som::Match> MapTraining::finish(som::Backend& backend, Matrix<float> units) {
  map.units = std::move(units);
  std::vector<som::Match> matches = backend.search(task.rows, map.units, som::euclidean);
  map.hits = som::count_hits(map.grid, matches);
  map.labels = unit_labels(map.grid, matches, samples.labels);
  return matches;
}

}  // namespace texelnet::cli
