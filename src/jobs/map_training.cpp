#include "jobs/map_training.h"

#include "backends/backends.h"
#include "core/strings.h"
#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/esom.h"
#include "io/table/sample_files.h"
#include "jobs/map_checkpoints.h"

namespace texelnet::jobs {
namespace {

MapJob make_map_job(const MapInput& input, const io::Samples& samples, data::RowSet& rows) {
  MapSettings settings = input.settings;
  Index& picture_width = settings.preparation.picture_width;
  if (picture_width == 0) picture_width = samples.picture_width;
  settings.start = lower_case(settings.start);
  if (rows.ranks().count() > 1) {
    with_file_context(input.source.paths[0], [&] { rows.require_usable(false); });
  }
  if (settings.start == "pca" || settings.start == "random") return {settings, rows};
  return {settings, rows,
          read_codebook(input.settings.start, settings.options(rows.count()).grid, samples.inputs,
                        rows.width())};
}

io::Samples draw_samples(const MapInput& input, Reporter& reporter) {
  io::SampleOptions options = input.source.options;
  options.share = reporter.ranks().share();
  options.channels = input.channels.steps();
  io::SampleFiles files(input.source.paths, options);
  io::Samples samples = files.draw(input.sample, input.settings.map.seed);
  reporter.notes(files.notes());
  reporter.account(files.account());
  return samples;
}

void write_exports(const MapTraining& training, const som::Map& map,
                   const std::vector<som::Match>& matches, std::span<const Index> gaps) {
  if (training.codebook.empty() && training.somoclu_prefix.empty()) return;
  const Matrix<float> units = map.preparation.restore(map.units);
  if (!training.codebook.empty()) io::write_table(training.codebook, units, map.inputs.names);
  if (training.somoclu_prefix.empty()) return;
  io::write_wts(training.somoclu_prefix + ".wts", map.grid, units);
  io::write_bm(training.somoclu_prefix + ".bm", map.grid, io::with_gaps(matches, gaps));
  io::write_umx(training.somoclu_prefix + ".umx", map.grid, som::u_matrix(map.grid, map.units));
}

}  // namespace

void MapInput::declare(SettingList& list) {
  source.declare(list);
  declare_labels(list, source.options);
  channels.declare(list);
  list.option("--sample", sample,
              "Train on at most this many rows, drawn at random (of FCS files or several tables, "
              "as many as fit into 1 GB)")
      .between(1, 1e15);
  settings.declare(list);
}

std::vector<std::string> MapInput::files() const {
  std::vector<std::string> all = io::SampleFiles::paths_in(source.paths);
  all.insert(all.end(), {source.options.labels_file, settings.start, channels.compensate});
  return all;
}

LoadedMap::LoadedMap(const MapInput& input, Reporter& reporter)
    : samples(draw_samples(input, reporter)),
      rows(&samples.rows, reporter.ranks()),
      job(make_map_job(input, samples, rows)) {
  job.map.inputs = samples.inputs;
}

std::vector<som::Match> LoadedMap::finish(som::Backend& backend, Matrix<float> units) {
  std::vector<som::Match> matches = job.finish(backend, std::move(units));
  job.map.label_counts.clear();
  count_labels(job.map, som::winners_of(matches), samples.labels);
  return matches;
}

void MapTraining::declare(SettingList& list) {
  input.declare(list);
  list.option("-o,--output", output, "The file to write the model to").required();
  list.option("--codebook", codebook, "Also write the units' vectors to this .csv, .tsv or .npy");
  list.option("--somoclu", somoclu_prefix, "Also write somoclu's files PREFIX.wts, .bm and .umx");
  checkpoint.declare(list);
}

MapResult train_map(const MapTraining& training, Reporter& reporter) {
  const Ranks& ranks = reporter.ranks();
  const MapSettings& settings = training.input.settings;
  // A wrong call is refused before the data is read.
  if (settings.options(1).online && ranks.count() > 1) {
    throw UsageError("online training takes the rows one by one, and cannot be shared out");
  }
  if (!training.codebook.empty()) io::require_table_extension(training.codebook);
  const std::string checkpoint = training.checkpoint.path(training.output);
  std::vector<std::string> outputs = somoclu_files(training.somoclu_prefix);
  outputs.insert(outputs.end(), {training.output, training.codebook, checkpoint});
  if (ranks.rank() == 0) io::check_outputs(training.input.files(), outputs);

  LoadedMap loaded(training.input, reporter);
  note_if_named_as_table(training.output, "--codebook", reporter);
  const som::Map& map = loaded.job.map;
  som::MapTask& task = loaded.job.task;
  const auto backend =
      backends::open_som(settings.backend, backends::Job::training(task), {}, ranks.local_rank());
  const Stopwatch watch;
  MapCheckpoints checkpoints(checkpoint, !training.checkpoint.file.empty());
  Matrix<float> units = checkpoints.train(*backend, task, training.checkpoint.resume, reporter);
  MapResult result{*backend, map.grid, task.all_rows(), task.rows.columns(), {}, watch.seconds()};
  const std::vector<som::Match> matches = loaded.finish(*backend, std::move(units));
  if (ranks.rank() > 0) return result;
  io::write_map(training.output, map);
  write_exports(training, map, matches, loaded.samples.gaps);
  checkpoints.clear_up();
  result.quality = som::quality(map.grid, matches);
  return result;
}

std::vector<std::string> somoclu_files(const std::string& prefix) {
  if (prefix.empty()) return {};
  return {prefix + ".wts", prefix + ".bm", prefix + ".umx"};
}

}  // namespace texelnet::jobs
