#include <fmt/format.h>

#include "class_training.h"
#include "io/model/som_files.h"

namespace texelnet::cli {
namespace {

struct KohonenTrainArguments : ClassArguments {
  std::string output;
};

void run_kohonen_train(const KohonenTrainArguments& arguments, Console& console) {
  const Stopwatch total;
  arguments.paper_rule();  // A wrong call is refused before the data is read.
  check_outputs({arguments.data, arguments.samples.labels_file}, {arguments.output});
  std::vector<std::string> notes;
  jobs::ClassJob job = read_class_job(arguments, notes);
  const auto& [settings, rows, model] = job;
  const som::ByClass& prototypes = model.prototypes;
  const Index class_count = rows.classes();

  const auto backend = backends::open_som(arguments.wanted_backend(), job.estimate());
  const Stopwatch watch;
  job.train(*backend, console.progress("training"), console.progress("refining"));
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
  const auto [command, arguments] =
      parent.add("train", "Learn prototypes for each class", run_kohonen_train);
  arguments.declare(command);
  command.option("-o,--output", arguments.output, "The model").required();
}

}  // namespace texelnet::cli
