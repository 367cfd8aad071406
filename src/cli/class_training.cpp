#include "class_training.h"

#include "io/table/labels.h"

namespace texelnet::cli {

void ClassArguments::declare(const Command& command) {
  data_options(command, data, samples);
  label_options(command, samples);
  command
      .option("--counts", counts,
              "Prototypes for each class, or one number for all (the paper's rule)")
      .comma_separated()
      .between(1, 1e6);
  command.option("--max-clusters", cap, "The most that the paper's rule gives a class")
      .between(1, 1e6);
  command.option("--schedule", schedule, "racing is the paper's kernel, and needs cuda")
      .one_of({"parallel", "sequential", "racing"});
  command.option("--block", rule.block, "parallel: rows that find their winners at once")
      .between(1, 1e6);
  command.option("--epochs", rule.epochs, "The rate starts at 0.6, and falls by 4% in each")
      .between(0, 1e6);
  command.flag("--refine", refine, "Then move the prototypes by GLVQ");
  command.option("--refine-epochs", glvq.epochs, "Of GLVQ").between(1, 1e6);
  command.option("--refine-step", glvq.first_step, "Its first step").between(1e-6, 0.5);
  command.option("--steepness", glvq.steepness, "Of its sigmoid").between(0.1, 80);

  command.flag("--deskew", preparation.options.deskew, "Shear pictures of light ink upright");
  command.flag("--sqrt", preparation.options.square_root, "Take the square root of each value");
  preparation_options(command, preparation);
  command.option("--normalise", normalise, "unit scales each row to length 1")
      .one_of({"unit", "none"});
  command.option("--pca", preparation.options.components, "Keep this many principal components")
      .between(1, 1024);
  command.option("--seed", glvq.seed, "For the first prototypes, and GLVQ's batches");
  command.cuda_or_cpu_option(backend);
}

jobs::ClassJob read_class_job(const ClassArguments& arguments, std::vector<std::string>& notes) {
  io::Samples samples = io::read_samples(arguments.data, arguments.samples);
  if (samples.labels.empty()) {
    throw FileError(arguments.data, "has no labels; give --labels or --label-column");
  }
  const io::Classes classes(samples.labels);
  classes.require_classifier(arguments.samples.labels_file.empty() ? arguments.data
                                                                   : arguments.samples.labels_file);
  jobs::ClassSettings settings = arguments;
  take_picture_width(samples, settings.preparation);
  data::HostRows rows(&samples.rows);
  jobs::ClassJob job(settings, rows, classes.of_rows, classes.names);
  job.model.inputs = samples.inputs;
  notes = samples.notes;
  return job;
}

}  // namespace texelnet::cli
