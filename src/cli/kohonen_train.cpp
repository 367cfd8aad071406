#include <fmt/format.h>

#include "class_training.h"
#include "io/som_files.h"

namespace texelnet::cli {
namespace {

struct Arguments : ClassArguments {
  std::string output;
};

backends::Job estimate(const Arguments& arguments, const som::PaperRule& rule,
                       const som::ByClass& rows) {
  const Index largest = std::ranges::max(rows.counts());
  const Index each =
      std::min(arguments.counts.empty() ? arguments.cap : arguments.counts[0], largest);
  Index met = rule.epochs * each + (arguments.counts.empty() ? largest / 2 : 0);
  if (arguments.refine) met += arguments.glvq.epochs * each * rows.classes();
  backends::Job job = backends::Job::search(rows.vectors, met);
  job.launches = 4 * double(rule.epochs * divide_up(largest, rule.block));
  return job;
}

void run(const Arguments& arguments, Console& console) {
  const Stopwatch total;
  const som::PaperRule rule = arguments.paper_rule();
  check_outputs({arguments.data, arguments.samples.labels_file}, {arguments.output});
  ClassTraining training(arguments);
  auto& [rows, model, counts, notes] = training;
  const Index class_count = rows.classes();

  const auto backend =
      backends::open_som(arguments.wanted_backend(), estimate(arguments, rule, rows));
  const Stopwatch watch;
  const auto loaded = backend->load(rows);
  training.start(arguments, *loaded);
  som::ByClass& prototypes = model.prototypes;
  prototypes.vectors = loaded->make_trainer(prototypes, rule)->finish(console.progress("training"));
  if (arguments.refine) {
    const som::Glvq glvq = som::fitted(arguments.glvq, rows, prototypes);
    prototypes.vectors =
        loaded->make_trainer(prototypes, glvq)->finish(console.progress("refining"));
  }
  const double training_seconds = watch.seconds();
  io::write_classifier(arguments.output, model);

  std::vector<Index> truth(rows.vectors.rows());
  for (Index row = 0; row < std::ssize(truth); ++row) truth[row] = rows.class_of(row);
  const double accuracy =
      som::Confusion(truth, som::classify(*backend, prototypes, rows.vectors), class_count)
          .accuracy();
  for (const std::string& note : notes) console.note(note);
  Json result = describe(*backend);
  result.update({{"schedule", arguments.schedule},
                 {"rows", rows.vectors.rows()},
                 {"classes", model.classes},
                 {"counts", prototypes.counts()},
                 {"prototypes", prototypes.vectors.rows()},
                 {"accuracy", accuracy},
                 {"training_seconds", training_seconds},
                 {"seconds", total.seconds()}});
  console.summary(result, fmt::format("{}: {} prototypes of {} classes in {:.3g} s on {}; {:.2f}% "
                                      "of the training rows are right",
                                      arguments.output, prototypes.vectors.rows(), class_count,
                                      training_seconds, where(*backend), 100 * accuracy));
}

}  // namespace

void add_kohonen_train(const Command& parent) {
  const auto [command, arguments] = parent.add("train", "Learn prototypes for each class", run);
  arguments.declare(command);
  command.option("-o,--output", arguments.output, "The model").required();
}

}  // namespace texelnet::cli
