#include <fmt/core.h>

#include "io/model/som_files.h"
#include "io/table/csv.h"
#include "io/table/esom.h"
#include "som_options.h"

namespace texelnet::cli {
namespace {

struct SomMapArguments {
  std::string model, data, output, backend;
  Index clusters = 0;
  io::SampleOptions samples;
};

/// A line for each row; that of a row with no unit is empty after its id.
std::string encode_matches(const som::Map& map, const std::vector<som::Match>& matches,
                           const std::vector<std::string>& ids, const std::vector<Index>& clusters,
                           char separator) {
  std::vector<std::string> header{"unit", "row", "column", "distance"};
  if (!ids.empty()) header.insert(header.begin(), "id");
  if (!map.labels.empty()) header.emplace_back("label");
  if (!clusters.empty()) header.emplace_back("cluster");
  std::string text = io::encode_csv({}, header, {}, separator);
  for (Index row = 0; row < std::ssize(matches); ++row) {
    std::vector<std::string> cells;
    if (!ids.empty()) cells.push_back(io::csv_cell(ids[row], separator));
    if (const int unit = matches[row].unit; unit >= 0) {
      for (const int number : {unit, unit / map.grid.width, unit % map.grid.width}) {
        cells.push_back(std::to_string(number));
      }
      cells.push_back(fmt::format("{:.7g}", matches[row].distance));
      if (!map.labels.empty()) cells.push_back(io::csv_cell(map.labels[unit], separator));
      if (!clusters.empty()) cells.push_back(std::to_string(clusters[unit]));
    }
    cells.resize(header.size());
    for (const std::string& cell : cells) text.append(cell).push_back(separator);
    text.back() = '\n';
  }
  return text;
}

void run_som_map(const SomMapArguments& arguments, Console& console) {
  const Stopwatch total;
  const std::string ending = io::extension(arguments.output);
  if (ending != ".csv" && ending != ".tsv" && ending != ".bm") {
    throw UsageError(arguments.output + ": the name must end in .csv, .tsv or .bm");
  }
  check_outputs({arguments.model, arguments.data}, {arguments.output});
  const som::Map map = io::read_map(arguments.model);
  const io::Samples samples =
      read_prepared(arguments.data, arguments.samples, map.inputs, map.preparation);

  const auto backend =
      backends::open_som(arguments.backend, backends::Job::search(samples.rows, map.grid.units()));
  const std::vector<som::Match> matches =
      io::with_gaps(backend->search(samples.rows, map.units, som::euclidean), samples.gaps);
  if (ending == ".bm") {
    io::write_bm(arguments.output, map.grid, matches);
  } else {
    const auto ids = samples.ids.empty() ? samples.ids : io::with_gaps(samples.ids, samples.gaps);
    std::vector<Index> clusters;
    if (arguments.clusters > 0)
      clusters = som::cluster_units(map.grid, map.units, arguments.clusters);
    io::write_file(arguments.output,
                   encode_matches(map, matches, ids, clusters, ending == ".tsv" ? '\t' : ','));
  }

  for (const std::string& note : samples.notes) console.note(note);
  Json result = describe(*backend);
  result["rows"] = matches.size();
  const std::string quality = report_quality(map.grid, matches, result);
  result["seconds"] = total.seconds();
  console.summary(result, fmt::format("{}: {} rows on {}; {}", arguments.output, matches.size(),
                                      where(*backend), quality));
}

}  // namespace

void add_som_map(const Command& parent) {
  const auto [command, arguments] =
      parent.add("map", "Find the best unit for each row", run_som_map);
  command.option("model", arguments.model, "From som train").required();
  data_options(command, arguments.data, arguments.samples);
  command.option("-o,--output", arguments.output, ".csv, .tsv, or somoclu's .bm").required();
  command.option("--clusters", arguments.clusters, "Add each row's cluster, of this many")
      .between(1, jobs::max_units);
  command.cuda_or_cpu_option(arguments.backend);
}

}  // namespace texelnet::cli
