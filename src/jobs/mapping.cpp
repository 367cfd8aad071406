#include "jobs/mapping.h"

#include <fmt/core.h>

#include "backends/request_settings.h"
#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/csv.h"
#include "io/table/esom.h"

namespace texelnet::jobs {
namespace {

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

}  // namespace

void Mapping::declare(SettingList& list) {
  list.option("model", model, "A map that som train wrote").required();
  source.declare(list);
  list.option("-o,--output", output, "The file to write: .csv, .tsv, or somoclu's .bm").required();
  list.option("--clusters", clusters, "Join the units into this many clusters, and give each row's")
      .between(1, max_units);
  backends::declare_cuda_or_cpu(list, backend);
}

MapResult map_rows(const Mapping& mapping, Reporter& reporter) {
  io::require_extension(mapping.output, {".csv", ".tsv", ".bm"});
  io::check_outputs({mapping.model, mapping.source.path}, {mapping.output});
  const som::Map map = io::read_map(mapping.model);
  const io::Samples samples = mapping.source.read(map.inputs, map.preparation, reporter);

  const std::string ending = io::extension(mapping.output);
  const auto backend =
      backends::open_som(mapping.backend, backends::Job::search(samples.rows, map.grid.units()));
  const std::vector<som::Match> matches =
      io::with_gaps(backend->search(samples.rows, map.units, som::euclidean), samples.gaps);
  if (ending == ".bm") {
    io::write_bm(mapping.output, map.grid, matches);
  } else {
    const auto ids = samples.ids.empty() ? samples.ids : io::with_gaps(samples.ids, samples.gaps);
    std::vector<Index> clusters;
    if (mapping.clusters > 0) clusters = som::cluster_units(map.grid, map.units, mapping.clusters);
    io::write_file(mapping.output,
                   encode_matches(map, matches, ids, clusters, ending == ".tsv" ? '\t' : ','));
  }
  return {*backend, map.grid, std::ssize(matches), map.units.columns(),
          som::quality(map.grid, matches)};
}

}  // namespace texelnet::jobs
