#include "class_training.h"

#include <fmt/core.h>

#include "io/labels.h"

namespace texelnet::cli {
namespace {

std::vector<Index> given_counts(const ClassArguments& arguments, Index classes) {
  if (arguments.counts.size() == 1) return std::vector(classes, arguments.counts[0]);
  if (!arguments.counts.empty() && std::ssize(arguments.counts) != classes) {
    throw Error(fmt::format("--counts has {} numbers, but there are {} classes",
                            arguments.counts.size(), classes));
  }
  return arguments.counts;
}

}  // namespace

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
  preparation.declare(command);
  command.option("--normalise", normalise, "unit scales each row to length 1")
      .one_of({"unit", "none"});
  command.option("--pca", preparation.options.components, "Keep this many principal components")
      .between(1, 1024);
  command.option("--seed", glvq.seed, "For the first prototypes, and GLVQ's batches");
  command.cuda_or_cpu_option(backend);
}

som::PaperRule ClassArguments::paper_rule() const {
  som::PaperRule chosen = rule;
  if (schedule == "sequential") chosen.block = 1;
  chosen.racing = schedule == "racing";
  if (chosen.racing && backend == "cpu") throw UsageError("only cuda has the racing schedule");
  return chosen;
}

ClassTraining::ClassTraining(const ClassArguments& arguments) {
  io::Samples samples = io::read_samples(arguments.data, arguments.samples);
  if (samples.labels.empty()) {
    throw FileError(arguments.data, "has no labels; give --labels or --label-column");
  }
  const io::Classes classes(samples.labels);
  const Index class_count = std::ssize(classes.names);
  classes.require_classifier(arguments.samples.labels_file.empty() ? arguments.data
                                                                   : arguments.samples.labels_file);
  counts = given_counts(arguments, class_count);
  PreparationArguments preparation = arguments.preparation;
  preparation.options.unit_length = arguments.normalise == "unit";
  model.inputs = samples.inputs;
  model.classes = classes.names;
  model.preparation = preparation.fit(samples);
  rows = som::sort_by_class(samples.rows, classes.of_rows, class_count);
  notes = samples.notes;
}

void ClassTraining::start(const ClassArguments& arguments, som::LoadedClasses& loaded) {
  if (counts.empty()) counts = loaded.count_clusters(arguments.cap);
  model.prototypes = som::random_prototypes(rows, counts, arguments.glvq.seed);
}

}  // namespace texelnet::cli
