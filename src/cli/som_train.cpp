#include <fmt/core.h>

#include "core/strings.h"
#include "io/esom.h"
#include "io/labels.h"
#include "io/som_files.h"
#include "som/columns.h"
#include "som_options.h"

namespace texelnet::cli {
namespace {

struct Arguments {
  std::string data, output, codebook, somoclu, backend, size;
  std::string mode = "batch", grid = "rectangular", topology = "planar", neighbourhood = "gaussian";
  std::string cooling = "linear", start = "pca", distance = "euclidean";
  std::vector<float> radius, rate;
  bool no_cut_off = false;
  som::MapOptions map;
  io::SampleOptions samples;
  PreparationArguments preparation;
};

som::Cooling cooling_of(const std::vector<float>& given, som::Cooling usual, bool exponential) {
  if (given.size() > 2) throw UsageError("--radius and --rate take a first and a last value");
  if (!given.empty())
    usual = {given[0], given.size() == 2 ? given[1] : std::min(usual.last, given[0])};
  usual.exponential = exponential;
  return usual;
}

som::MapOptions map_options(const Arguments& arguments, Index rows) {
  som::MapOptions options = arguments.map;
  options.grid = arguments.size.empty() ? som::default_grid(rows) : parse_size(arguments.size);
  options.grid.hexagonal = arguments.grid == "hexagonal";
  options.grid.toroid = arguments.topology == "toroid";
  options.neighbourhood.bubble = arguments.neighbourhood == "bubble";
  options.neighbourhood.cut_off = !arguments.no_cut_off;
  options.online = arguments.mode == "online";
  options.spherical = arguments.distance == "cosine";
  const bool exponential = arguments.cooling == "exponential";
  options.radius =
      cooling_of(arguments.radius, {som::default_radius(options.grid), 1}, exponential);
  options.rate = cooling_of(arguments.rate, options.rate, exponential);
  return options;
}

Matrix<float> first_units(const Arguments& arguments, const som::Map& map, const Rows& rows) {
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

void write_exports(const Arguments& arguments, const som::Map& map,
                   const std::vector<som::Match>& matches, std::span<const Index> gaps) {
  if (arguments.codebook.empty() && arguments.somoclu.empty()) return;
  const Matrix<float> units = map.preparation.restore(map.units);
  if (!arguments.codebook.empty()) io::write_table(arguments.codebook, units, map.inputs.names);
  if (arguments.somoclu.empty()) return;
  io::write_wts(arguments.somoclu + ".wts", map.grid, units);
  io::write_bm(arguments.somoclu + ".bm", map.grid, io::with_gaps(matches, gaps));
  io::write_umx(arguments.somoclu + ".umx", map.grid, som::u_matrix(map.grid, map.units));
}

void run(const Arguments& arguments, Console& console) {
  const Stopwatch total;
  map_options(arguments, 1);  // A wrong call is refused before the data is read.
  if (!arguments.codebook.empty()) io::require_table_extension(arguments.codebook);
  std::vector<std::string> outputs = somoclu_files(arguments.somoclu);
  outputs.insert(outputs.end(), {arguments.output, arguments.codebook});
  check_outputs({arguments.data, arguments.samples.labels_file, arguments.start}, outputs);

  io::Samples samples = io::read_samples(arguments.data, arguments.samples);
  const som::MapOptions options = map_options(arguments, Rows(samples.rows).rows());
  som::require_room(options.grid, Rows(samples.rows).columns());
  PreparationArguments preparation = arguments.preparation;
  preparation.options.unit_length = options.spherical;
  som::Map map{.grid = options.grid, .inputs = samples.inputs};
  map.preparation = preparation.fit(samples);
  const som::MapTask task{samples.rows, first_units(arguments, map, samples.rows), options};

  const auto backend = backends::open_som(arguments.backend, backends::Job::training(task));
  const Stopwatch watch;
  map.units = backend->make_trainer(task)->finish(console.progress("training"));
  const double training_seconds = watch.seconds();
  const std::vector<som::Match> matches = backend->search(task.rows, map.units, som::euclidean);
  map.hits = som::count_hits(map.grid, matches);
  map.labels = unit_labels(map.grid, matches, samples.labels);
  io::write_map(arguments.output, map);
  write_exports(arguments, map, matches, samples.gaps);

  for (const std::string& note : samples.notes) console.note(note);
  Json result = describe(*backend);
  result.update({{"rows", task.rows.rows()},
                 {"columns", task.rows.columns()},
                 {"width", map.grid.width},
                 {"height", map.grid.height},
                 {"epochs", options.epochs}});
  const std::string quality = report_quality(map.grid, matches, result);
  result.update({{"training_seconds", training_seconds}, {"seconds", total.seconds()}});
  console.summary(
      result, fmt::format("{}: {}x{} units from {} rows in {:.3g} s on {}; {}", arguments.output,
                          map.grid.width, map.grid.height, task.rows.rows(), training_seconds,
                          where(*backend), quality));
}

}  // namespace

void add_som_train(const Command& parent) {
  const auto [command, arguments] = parent.add("train", "Train a map on the rows of a table", run);
  data_options(command, arguments.data, arguments.samples);
  label_options(command, arguments.samples);
  command.option("-o,--output", arguments.output, "The model").required();
  command.option("--size", arguments.size,
                 "Units across and down, such as 30x20 (about 5 * sqrt(rows) in all)");
  command.option("--epochs", arguments.map.epochs, "Passes over the rows").between(0, 1e6);
  command.option("--mode", arguments.mode, "All rows at once, or one by one")
      .one_of({"batch", "online"});
  command.option("--grid", arguments.grid, "The shape of a unit")
      .one_of({"rectangular", "hexagonal"});
  command.option("--topology", arguments.topology, "On a toroid, opposite edges meet")
      .one_of({"planar", "toroid"});
  command
      .option("--neighbourhood", arguments.neighbourhood, "How a winner pulls the units around it")
      .one_of({"gaussian", "bubble"});
  command
      .option("--sigma", arguments.map.neighbourhood.sigma,
              "The Gaussian's, as a share of the radius")
      .between(1e-3, 1e3);
  command.flag("--no-cut-off", arguments.no_cut_off, "Let the Gaussian reach past the radius");
  command.option("--radius", arguments.radius, "FIRST[,LAST] in units (half the shorter side, 1)")
      .comma_separated()
      .between(1e-3, 1e6);
  command.option("--rate", arguments.rate, "FIRST[,LAST] of online training (0.5, 0.01)")
      .comma_separated()
      .between(1e-9, 1);
  command.option("--cooling", arguments.cooling, "How the radius and the rate fall")
      .one_of({"linear", "exponential"});
  command.option("--start", arguments.start, "pca, random (rows), or a table or .wts of units");
  command.option("--distance", arguments.distance, "cosine scales rows and units to length 1")
      .one_of({"euclidean", "cosine"});
  arguments.preparation.declare(command);
  command.option("--codebook", arguments.codebook, "Also write the units: .csv, .tsv or .npy");
  command.option("--somoclu", arguments.somoclu, "Also write PREFIX.wts, .bm and .umx");
  command.option("--seed", arguments.map.seed, "For a random start, and the order of online rows");
  command.cuda_or_cpu_option(arguments.backend);
}

}  // namespace texelnet::cli
