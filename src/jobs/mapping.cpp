#include "jobs/mapping.h"

#include <fmt/format.h>

#include <numeric>

#include "backends/request_settings.h"
#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/csv.h"
#include "io/table/sample_files.h"
#include "jobs/cluster_summary.h"
#include "jobs/match_writer.h"

namespace texelnet::jobs {
namespace {

/// Each line has a name, a count of rows, and then its values. NaN is left empty.
template <class T>
void write_summary(const std::string& path, const std::vector<std::string>& header,
                   std::span<const std::string> names, std::span<const Index> rows,
                   const Matrix<T>& values) {
  if (path.empty()) return;
  const char separator = io::extension(path) == ".tsv" ? '\t' : ',';
  std::string text = io::encode_csv({}, header, {}, separator);
  for (Index y = 0; y < values.rows(); ++y) {
    text += fmt::format("{}{}{}", io::csv_cell(names[y], separator), separator, rows[y]);
    for (const T value : values.row(y)) {
      text += separator;
      if constexpr (std::is_integral_v<T>) {
        text += fmt::to_string(value);
      } else if (!std::isnan(value)) {
        text += fmt::format("{:.7g}", value);
      }
    }
    text += '\n';
  }
  io::write_file(path, text);
}

void write_summaries(const som::Map& map, const Mapping& mapping, const MappedSamples& mapped,
                     std::span<const Index> cluster_rows) {
  const std::string group = mapping.clusters > 0 ? "cluster" : "unit";
  std::vector<std::string> header{"sample", "total"};
  std::vector<std::string> numbers;
  for (Index x = 0; x < mapped.counts.columns(); ++x) {
    numbers.push_back(std::to_string(x));
    header.push_back(group + "_" + numbers.back());
  }
  std::vector<Index> sample_rows(mapped.counts.rows());
  for (Index y = 0; y < mapped.counts.rows(); ++y)
    sample_rows[y] = std::reduce(mapped.counts.row(y).begin(), mapped.counts.row(y).end());
  write_summary(mapping.counts, header, mapped.samples, sample_rows, mapped.counts);
  write_summary(mapping.shares, header, mapped.samples, sample_rows, mapped.shares);
  header = map.inputs.titles(mapped.medians.columns());
  header.insert(header.begin(), {group, "total"});
  write_summary(mapping.medians, header, numbers, cluster_rows, mapped.medians);
}

void check_files(const Mapping& mapping) {
  io::require_extension(mapping.output, {".csv", ".tsv", ".bm"});
  for (const std::string& path : {mapping.counts, mapping.shares, mapping.medians})
    io::require_extension(path, {".csv", ".tsv"});
  std::vector<std::string> inputs = io::SampleFiles::paths_in(mapping.source.paths);
  inputs.push_back(mapping.model);
  io::check_outputs(inputs, {mapping.output, mapping.counts, mapping.shares, mapping.medians});
}

}  // namespace

void Mapping::declare(SettingList& list) {
  list.option("model", model, "A map that som train wrote").required();
  source.declare(list);
  list.option("-o,--output", output, "Write each row's unit to this .csv, .tsv, or somoclu's .bm");
  list.option("--clusters", clusters, "Join the units into this many clusters, and give each row's")
      .between(1, max_units);
  jobs::declare(list, linkage);
  list.option("--counts", counts, "Write each file's rows in each cluster to this .csv or .tsv");
  list.option("--shares", shares, "Write the same as shares of the file's rows");
  list.option("--medians", medians, "Write each cluster's median of each column");
  backends::declare_cuda_or_cpu(list, backend);
}

MappedSamples map_samples(const som::Map& map, const Mapping& mapping, bool wants_medians,
                          Reporter& reporter) {
  check_files(mapping);
  io::SampleFiles files(mapping.source.paths, mapping.source.options);
  MappedSamples mapped{{.grid = map.grid, .columns = map.units.columns()}, files.names()};
  std::vector<Index> clusters(map.grid.units());
  std::iota(clusters.begin(), clusters.end(), 0);
  if (mapping.clusters > 0)
    clusters = som::cluster_units(map.grid, map.units, mapping.clusters, mapping.linkage);
  std::optional<MatchWriter> writer;
  if (!mapping.output.empty()) {
    writer.emplace(mapping.output, map,
                   std::span(clusters).first(mapping.clusters > 0 ? clusters.size() : 0),
                   mapped.samples);
  }
  ClusterSummary summary(clusters, std::ssize(mapped.samples),
                         wants_medians ? map.preparation.columns : 0);

  std::unique_ptr<som::Backend> backend;
  som::QualitySums quality;
  const Progress progress = reporter.progress("mapping");
  Index pieces_done = 0;
  files.read({map.inputs, map.preparation.columns}, [&](Index sample, io::Samples& piece) {
    data::AnyMatrix unscaled;
    const bool keeps_rows = wants_medians && !map.preparation.changes_nothing();
    if (keeps_rows) unscaled = piece.rows;
    with_file_context(mapped.samples[sample], [&] { map.preparation.apply(piece.rows); });
    std::vector<som::Match> matches;
    if (data::Rows(piece.rows).rows() > 0) {
      if (!backend) {
        backends::Job job = backends::Job::search(piece.rows, map.grid.units(), files.pieces());
        job.bytes *= double(files.pieces());
        backend = backends::open_som(mapping.backend, job);
      }
      matches = backend->search(piece.rows, map.units, som::euclidean);
    }
    summary.add(sample, keeps_rows ? unscaled : piece.rows, matches);
    quality.add(map.grid, matches);
    if (writer) writer->add(sample, piece, matches);
    mapped.result.rows += std::ssize(matches) + std::ssize(piece.gaps);
    if (progress) progress(++pieces_done, files.pieces());
  });
  if (!backend) throw Error("there are no rows to map");
  reporter.notes(files.notes());
  reporter.account(files.account());

  mapped.result.backend = *backend;
  mapped.result.quality = quality.means();
  mapped.counts = summary.counts();
  mapped.shares = summary.shares();
  mapped.medians = summary.medians();
  std::vector<Index> cluster_rows(mapped.counts.columns());
  for (Index i = 0; i < mapped.counts.size(); ++i)
    cluster_rows[i % mapped.counts.columns()] += mapped.counts.values()[i];
  if (wants_medians && std::ranges::max(cluster_rows) > summary.median_rows()) {
    reporter.note(
        fmt::format("the medians of larger clusters are those of a random {} of their rows",
                    summary.median_rows()));
  }
  if (writer) writer->commit();
  write_summaries(map, mapping, mapped, cluster_rows);
  return mapped;
}

MappedSamples map_rows(const Mapping& mapping, Reporter& reporter) {
  if ((mapping.output + mapping.counts + mapping.shares + mapping.medians).empty())
    throw UsageError("--output is required, unless --counts, --shares or --medians is given");
  check_files(mapping);
  return map_samples(io::read_map(mapping.model), mapping, !mapping.medians.empty(), reporter);
}

}  // namespace texelnet::jobs
