#include <fmt/core.h>

#include "core/strings.h"
#include "io/model/som_files.h"
#include "io/table/labels.h"
#include "render/sheets.h"
#include "som_options.h"

namespace texelnet::cli {
namespace {

struct KohonenTestArguments {
  std::string model, data, backend, sheet, predictions;
  io::SampleOptions samples{.complete = true};
};

std::vector<Index> true_classes(const std::vector<std::string>& labels,
                                const som::Classifier& model) {
  io::Classes found(labels);
  std::vector<Index> in_model;
  for (const std::string& name : found.names) {
    const auto same = std::ranges::find(model.classes, lower_case(valid_utf8(name)), lower_case);
    if (same == model.classes.end()) throw Error("the model has no class " + excerpt(name));
    in_model.push_back(same - model.classes.begin());
  }
  for (Index& which : found.of_rows) which = in_model[which];
  return found.of_rows;
}

/// Adds the scores to `result`, and returns them as two tables.
std::string report(const som::Classifier& model, const som::Confusion& confusion, Json& result) {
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

void write_predictions(const io::Path& path, const som::Classifier& model,
                       std::span<const Index> found) {
  std::vector<std::string_view> labels;
  for (const Index which : found) labels.emplace_back(model.classes[which]);
  io::write_table(path, Matrix<float>(std::ssize(found), 0), {"class"}, labels);
}

void run_kohonen_test(const KohonenTestArguments& arguments, Console& console) {
  const Stopwatch total;
  if (!arguments.sheet.empty()) render::picture_format(arguments.sheet);
  if (const std::string ending = io::extension(arguments.predictions);
      !arguments.predictions.empty() && ending != ".csv" && ending != ".tsv") {
    throw UsageError(arguments.predictions + ": the name must end in .csv or .tsv");
  }
  const std::string& labels_file = arguments.samples.labels_file;
  check_outputs({arguments.model, arguments.data, labels_file},
                {arguments.sheet, arguments.predictions});
  const som::Classifier model = io::read_classifier(arguments.model);
  const io::Samples samples =
      read_prepared(arguments.data, arguments.samples, model.inputs, model.preparation);
  if (samples.labels.empty() && arguments.predictions.empty()) {
    throw FileError(arguments.data,
                    "has no labels; give --labels, --label-column or --predictions");
  }
  const std::vector<Index> truth =
      with_file_context(labels_file.empty() ? arguments.data : labels_file,
                        [&] { return true_classes(samples.labels, model); });

  const Index prototypes = model.prototypes.vectors.rows();
  const auto backend =
      backends::open_som(arguments.backend, backends::Job::search(samples.rows, prototypes));
  const std::vector<Index> found = som::classify(*backend, model.prototypes, samples.rows);
  if (!arguments.sheet.empty()) {
    io::write_file(arguments.sheet,
                   render::draw_prototypes(model, render::picture_format(arguments.sheet)));
  }
  if (!arguments.predictions.empty()) write_predictions(arguments.predictions, model, found);

  for (const std::string& note : samples.notes) console.note(note);
  Json result = describe(*backend);
  result.update({{"rows", found.size()}, {"prototypes", prototypes}});
  const std::string text =
      truth.empty()
          ? ""
          : report(model, som::Confusion(truth, found, model.prototypes.classes()), result);
  result["seconds"] = total.seconds();
  console.note(fmt::format("{} rows against {} prototypes on {}", found.size(), prototypes,
                           where(*backend)));
  console.result(result, text);
}

}  // namespace

void add_kohonen_test(const Command& parent) {
  const auto [command, arguments] =
      parent.add("test", "Classify rows, and score the result", run_kohonen_test);
  command.option("model", arguments.model, "From kohonen train").required();
  data_options(command, arguments.data, arguments.samples);
  label_options(command, arguments.samples);
  command.option("--sheet", arguments.sheet, "Also draw the prototypes: .png or .svg");
  command.option("--predictions", arguments.predictions,
                 "Also write each row's class; labels are then optional");
  command.cuda_or_cpu_option(arguments.backend);
}

}  // namespace texelnet::cli
