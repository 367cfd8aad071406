#include "jobs/class_training.h"

#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/labels.h"

namespace texelnet::jobs {

void ClassInput::declare(SettingList& list) {
  source.declare(list);
  declare_labels(list, source.options);
  settings.declare(list);
}

ClassJob ClassInput::load(Reporter& reporter) const {
  io::Samples samples = source.read(reporter);
  if (samples.labels.empty()) {
    throw FileError(source.path, "has no labels; give --labels or --label-column");
  }
  const io::Classes classes(samples.labels);
  classes.require_classifier(source.labels_path());
  ClassSettings chosen = settings;
  Index& picture_width = chosen.preparation.picture_width;
  if (picture_width == 0) picture_width = samples.picture_width;
  data::HostRows rows(&samples.rows);
  ClassJob job(chosen, rows, classes.of_rows, classes.names);
  job.model.inputs = samples.inputs;
  return job;
}

void ClassTraining::declare(SettingList& list) {
  input.declare(list);
  list.option("-o,--output", output, "The file to write the model to").required();
}

ClassResult train_classifier(const ClassTraining& training, Reporter& reporter) {
  training.input.settings.paper_rule();  // A wrong call is refused before the data is read.
  io::check_outputs(training.input.source.files(), {training.output});
  ClassJob job = training.input.load(reporter);
  note_if_named_as_table(training.output, "kohonen test --predictions", reporter);
  const auto backend = backends::open_som(job.settings.wanted_backend(), job.estimate());
  const Stopwatch watch;
  job.train(*backend, reporter.progress("training"), reporter.progress("refining"));
  const double training_seconds = watch.seconds();
  io::write_classifier(training.output, job.model);

  std::vector<Index> truth(job.rows.vectors.rows());
  for (Index row = 0; row < std::ssize(truth); ++row) truth[row] = job.rows.class_of(row);
  const std::vector<Index> found = som::classify(*backend, job.model.prototypes, job.rows.vectors);
  return {*backend, std::move(job.model), std::ssize(truth),
          som::Confusion(truth, found, job.rows.classes()).accuracy(), training_seconds};
}

}  // namespace texelnet::jobs
