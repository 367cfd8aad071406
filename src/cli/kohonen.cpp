#include <fmt/core.h>

#include "command.h"
#include "jobs/class_training.h"
#include "jobs/classification.h"

namespace texelnet::cli {
namespace {

void run_kohonen_train(const jobs::ClassTraining& training, Console& console) {
  const jobs::ClassResult trained = jobs::train_classifier(training, console);
  const som::ByClass& prototypes = trained.model.prototypes;
  Json result = describe(trained.backend);
  result.update(
      {{"schedule", jobs::ClassSettings::schedule_names[int(training.input.settings.schedule)]},
       {"rows", trained.rows},
       {"classes", trained.model.classes},
       {"counts", prototypes.counts()},
       {"prototypes", prototypes.vectors.rows()},
       {"accuracy", trained.accuracy},
       {"training_seconds", trained.training_seconds},
       {"seconds", console.seconds()}});
  console.summary(result, fmt::format("{}: {} prototypes of {} classes in {:.3g} s on {}; {:.2f}% "
                                      "of the training rows are right",
                                      training.output, prototypes.vectors.rows(),
                                      prototypes.classes(), trained.training_seconds,
                                      where(trained.backend), 100 * trained.accuracy));
}

/// Adds the scores to `result`, and returns them as two tables.
std::string report_scores(const som::Classifier& model, const som::Confusion& confusion,
                          Json& result) {
  std::vector<std::string> names(model.classes.size());
  std::ranges::transform(model.classes, names.begin(), printable);
  const std::size_t longest = std::ranges::max(names, {}, &std::string::size).size();
  const std::size_t first = std::max<std::size_t>(longest, 5);
  const std::size_t cell =
      2 + std::max(longest, std::to_string(std::ranges::max(confusion.counts().values())).size());
  std::string scores =
      fmt::format("{:<{}}  prototypes    rows  precision  recall      F\n", "class", first);
  std::string matrix = fmt::format("\nTrue classes down, found across\n{:{}}", "", first);
  for (const std::string& name : names) matrix += fmt::format("{:>{}}", name, cell);
  result["accuracy"] = confusion.accuracy();
  for (Index which = 0; which < std::ssize(names); ++which) {
    const std::span counts = confusion.counts().row(which);
    result["classes"].push_back({{"class", model.classes[which]},
                                 {"prototypes", model.prototypes.count(which)},
                                 {"rows", confusion.rows_of(which)},
                                 {"precision", confusion.precision(which)},
                                 {"recall", confusion.recall(which)},
                                 {"f", confusion.f_measure(which)}});
    result["confusion"].push_back(std::vector(counts.begin(), counts.end()));
    scores += fmt::format("{:<{}}{:12}{:8}{:11.3f}{:8.3f}{:7.3f}\n", names[which], first,
                          model.prototypes.count(which), confusion.rows_of(which),
                          confusion.precision(which), confusion.recall(which),
                          confusion.f_measure(which));
    matrix += fmt::format("\n{:<{}}", names[which], first);
    for (const Index count : counts) matrix += fmt::format("{:{}}", count, cell);
  }
  return fmt::format("{}{}\n\nAccuracy {:.2f}%\n", scores, matrix, 100 * confusion.accuracy());
}

void run_kohonen_test(const jobs::Classification& job, Console& console) {
  const auto [backend, model, rows, confusion] = jobs::classify_rows(job, console);
  const Index prototypes = model.prototypes.vectors.rows();
  Json result = describe(backend);
  result.update({{"rows", rows}, {"prototypes", prototypes}});
  const std::string text = confusion ? report_scores(model, *confusion, result) : "";
  result["seconds"] = console.seconds();
  console.note(
      fmt::format("{} rows against {} prototypes on {}", rows, prototypes, where(backend)));
  console.result(result, text);
}

}  // namespace

void add_kohonen(const Command& parent) {
  parent.add("train", "Learn prototypes for each class", run_kohonen_train);
  parent.add("test", "Classify rows, and score the result", run_kohonen_test);
}

}  // namespace texelnet::cli
