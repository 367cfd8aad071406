#include <fmt/core.h>

#include "checkpoints.h"
#include "io/model/som_files.h"
#include "io/table/esom.h"
#include "map_training.h"

namespace texelnet::cli {
namespace {

struct SomTrainArguments : MapArguments {
  std::string output, codebook, somoclu, checkpoint;
  bool resume = false;
};

void write_exports(const SomTrainArguments& arguments, const som::Map& map,
                   const std::vector<som::Match>& matches, std::span<const Index> gaps) {
  if (arguments.codebook.empty() && arguments.somoclu.empty()) return;
  const Matrix<float> units = map.preparation.restore(map.units);
  if (!arguments.codebook.empty()) io::write_table(arguments.codebook, units, map.inputs.names);
  if (arguments.somoclu.empty()) return;
  io::write_wts(arguments.somoclu + ".wts", map.grid, units);
  io::write_bm(arguments.somoclu + ".bm", map.grid, io::with_gaps(matches, gaps));
  io::write_umx(arguments.somoclu + ".umx", map.grid, som::u_matrix(map.grid, map.units));
}

void run_som_train(const SomTrainArguments& arguments, Console& console) {
  const Stopwatch total;
  const Ranks& ranks = console.ranks();
  // A wrong call is refused before the data is read.
  if (arguments.options(1).online && ranks.count() > 1) {
    throw UsageError("online training takes the rows one by one, and cannot be shared out");
  }
  if (!arguments.codebook.empty()) io::require_table_extension(arguments.codebook);
  const std::string checkpoint =
      arguments.checkpoint.empty() ? arguments.output + ".checkpoint" : arguments.checkpoint;
  std::vector<std::string> outputs = somoclu_files(arguments.somoclu);
  outputs.insert(outputs.end(), {arguments.output, arguments.codebook, checkpoint});
  if (ranks.rank() == 0)
    check_outputs({arguments.data, arguments.samples.labels_file, arguments.start}, outputs);

  MapTraining training(arguments, ranks);
  const io::Samples& samples = training.samples;
  auto& [map, task] = training.job;
  const auto backend =
      backends::open_som(arguments.backend, backends::Job::training(task), {}, ranks.local_rank());
  const Stopwatch watch;
  MapCheckpoints checkpoints(checkpoint, !arguments.checkpoint.empty());
  Matrix<float> units = checkpoints.train(*backend, task, arguments.resume, console);
  const double training_seconds = watch.seconds();
  const std::vector<som::Match> matches = training.finish(*backend, std::move(units));
  if (ranks.rank() > 0) return;
  io::write_map(arguments.output, map);
  write_exports(arguments, map, matches, samples.gaps);
  checkpoints.clear_up();

  for (const std::string& note : samples.notes) console.note(note);
  Json result = describe(*backend);
  result.update({{"ranks", ranks.count()},
                 {"rows", task.all_rows()},
                 {"columns", task.rows.columns()},
                 {"width", map.grid.width},
                 {"height", map.grid.height},
                 {"epochs", task.options.epochs}});
  const std::string quality = report_quality(map.grid, matches, result);
  result.update({{"training_seconds", training_seconds}, {"seconds", total.seconds()}});
  console.summary(
      result, fmt::format("{}: {}x{} units from {} rows in {:.3g} s on {}; {}", arguments.output,
                          map.grid.width, map.grid.height, task.all_rows(), training_seconds,
                          where(*backend, ranks), quality));
}

}  // namespace

void add_som_train(const Command& parent) {
  const auto [command, arguments] = parent.add("train", "Train a map on the rows of a table",
                                               run_som_train, Command::Runs::on_ranks);
  arguments.declare(command);
  command.option("-o,--output", arguments.output, "The model").required();
  command.option("--codebook", arguments.codebook, "Also write the units: .csv, .tsv or .npy");
  command.option("--somoclu", arguments.somoclu, "Also write PREFIX.wts, .bm and .umx");
  command.option("--checkpoint", arguments.checkpoint,
                 "Keep the checkpoint in this file (MODEL.checkpoint, removed at the end)");
  command.flag("--resume", arguments.resume, "Go on from the checkpoint, if there is one");
}

}  // namespace texelnet::cli
