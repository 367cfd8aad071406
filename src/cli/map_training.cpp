#include "map_training.h"

#include "core/strings.h"
#include "io/table/labels.h"

namespace texelnet::cli {
namespace {

jobs::MapJob make_job(const MapArguments& arguments, const io::Samples& samples,
                      data::RowSet& rows) {
  jobs::MapSettings settings = arguments;
  take_picture_width(samples, settings.preparation);
  settings.start = lower_case(settings.start);
  if (rows.ranks().count() > 1)
    with_file_context(arguments.data, [&] { rows.require_usable(false); });
  if (settings.start == "pca" || settings.start == "random") return {settings, rows};
  return {settings, rows,
          read_codebook(arguments.start, settings.options(rows.count()).grid, samples.inputs,
                        rows.width())};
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
  preparation_options(command, preparation);
  command.option("--seed", map.seed, "For a random start, and the order of online rows");
  command.cuda_or_cpu_option(backend);
}

io::Samples read_share(const std::string& data, io::SampleOptions options, const Ranks& ranks) {
  options.share = ranks.share();
  return io::read_samples(data, options);
}

MapTraining::MapTraining(const MapArguments& arguments, const Ranks& ranks)
    : samples(read_share(arguments.data, arguments.samples, ranks)),
      rows(&samples.rows, ranks),
      job(make_job(arguments, samples, rows)) {
  job.map.inputs = samples.inputs;
}

std::vector<som::Match> MapTraining::finish(som::Backend& backend, Matrix<float> units) {
  std::vector<som::Match> matches = job.finish(backend, std::move(units));
  job.map.labels = unit_labels(job.map.grid, matches, samples.labels);
  return matches;
}

}  // namespace texelnet::cli
