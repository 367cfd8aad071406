#include <fmt/format.h>

#include "io/labels.h"
#include "io/som_files.h"
#include "som_options.h"

namespace texelnet::cli {
namespace {

struct Arguments {
  std::string data, output, backend, schedule = "parallel", normalise = "unit";
  std::vector<Index> counts;
  Index cap = 50;
  bool refine = false;
  som::PaperRule rule;
  som::Glvq glvq;
  io::SampleOptions samples{.complete = true};
  PreparationArguments preparation;
};

som::PaperRule paper_rule(const Arguments& arguments) {
  som::PaperRule rule = arguments.rule;
  if (arguments.schedule == "sequential") rule.block = 1;
  rule.racing = arguments.schedule == "racing";
  if (rule.racing && arguments.backend == "cpu")
    throw UsageError("only cuda has the racing schedule");
  return rule;
}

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

std::vector<Index> given_counts(const Arguments& arguments, Index classes) {
  if (arguments.counts.size() == 1) return std::vector(classes, arguments.counts[0]);
  if (!arguments.counts.empty() && std::ssize(arguments.counts) != classes) {
    throw Error(fmt::format("--counts has {} numbers, but there are {} classes",
                            arguments.counts.size(), classes));
  }
  return arguments.counts;
}

void run(const Arguments& arguments, Console& console) {
  const Stopwatch total;
  const som::PaperRule rule = paper_rule(arguments);
  check_outputs({arguments.data, arguments.samples.labels_file}, {arguments.output});
  io::Samples samples = io::read_samples(arguments.data, arguments.samples);
  if (samples.labels.empty()) {
    throw FileError(arguments.data, "has no labels; give --labels or --label-column");
  }
  const io::Classes classes(samples.labels);
  const Index class_count = std::ssize(classes.names);
  classes.require_classifier(arguments.samples.labels_file.empty() ? arguments.data
                                                                   : arguments.samples.labels_file);
  std::vector<Index> counts = given_counts(arguments, class_count);
  PreparationArguments preparation = arguments.preparation;
  preparation.options.unit_length = arguments.normalise == "unit";
  som::Classifier model{.inputs = samples.inputs, .classes = classes.names};
  model.preparation = preparation.fit(samples);
  const som::ByClass rows = som::sort_by_class(samples.rows, classes.of_rows, class_count);
  samples.rows = {};

  const auto backend =
      backends::open_som(rule.racing ? "cuda" : arguments.backend, estimate(arguments, rule, rows));
  const Stopwatch watch;
  const auto loaded = backend->load(rows);
  if (counts.empty()) counts = loaded->count_clusters(arguments.cap);
  som::ByClass& prototypes = model.prototypes;
  prototypes = som::random_prototypes(rows, counts, arguments.glvq.seed);
  prototypes.vectors = loaded->make_trainer(prototypes, rule)->finish(console.progress("training"));
  if (arguments.refine) {
    const som::Glvq glvq = som::fitted(arguments.glvq, rows, prototypes);
    prototypes.vectors =
        loaded->make_trainer(prototypes, glvq)->finish(console.progress("refining"));
  }
  const double training_seconds = watch.seconds();
  io::write_classifier(arguments.output, model);

  std::vector<Index> truth = classes.of_rows;
  std::ranges::sort(truth);
  const double accuracy =
      som::Confusion(truth, som::classify(*backend, prototypes, rows.vectors), class_count)
          .accuracy();
  for (const std::string& note : samples.notes) console.note(note);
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
  data_options(command, arguments.data, arguments.samples);
  label_options(command, arguments.samples);
  command.option("-o,--output", arguments.output, "The model").required();
  command
      .option("--counts", arguments.counts,
              "Prototypes for each class, or one number for all (the paper's rule)")
      .comma_separated()
      .between(1, 1e6);
  command.option("--max-clusters", arguments.cap, "The most that the paper's rule gives a class")
      .between(1, 1e6);
  command.option("--schedule", arguments.schedule, "racing is the paper's kernel, and needs cuda")
      .one_of({"parallel", "sequential", "racing"});
  command.option("--block", arguments.rule.block, "parallel: rows that find their winners at once")
      .between(1, 1e6);
  command
      .option("--epochs", arguments.rule.epochs, "The rate starts at 0.6, and falls by 4% in each")
      .between(0, 1e6);
  command.flag("--refine", arguments.refine, "Then move the prototypes by GLVQ");
  command.option("--refine-epochs", arguments.glvq.epochs, "Of GLVQ").between(1, 1e6);
  command.option("--refine-step", arguments.glvq.first_step, "Its first step").between(1e-6, 0.5);
  command.option("--steepness", arguments.glvq.steepness, "Of its sigmoid").between(0.1, 80);
  som::PreparationOptions& preparation = arguments.preparation.options;
  command.flag("--deskew", preparation.deskew, "Shear pictures of light ink upright");
  command.flag("--sqrt", preparation.square_root, "Take the square root of each value");
  arguments.preparation.declare(command);
  command.option("--normalise", arguments.normalise, "unit scales each row to length 1")
      .one_of({"unit", "none"});
  command.option("--pca", preparation.components, "Keep this many principal components")
      .between(1, 1024);
  command.option("--seed", arguments.glvq.seed, "For the first prototypes, and GLVQ's batches");
  command.cuda_or_cpu_option(arguments.backend);
}

}  // namespace texelnet::cli
