#include "jobs/classification.h"

#include <fmt/core.h>

#include "backends/request_settings.h"
#include "core/strings.h"
#include "io/file/outputs.h"
#include "io/model/som_files.h"
#include "io/table/cell_numbers.h"
#include "io/table/labels.h"
#include "render/sheets.h"

namespace texelnet::jobs {
namespace {

std::vector<Index> true_classes(const std::vector<std::string>& labels,
                                const som::Classifier& model) {
  io::Classes found(labels);
  std::vector<Index> in_model;
  for (const std::string& name : found.names) {
    auto same = std::ranges::find(model.classes, io::label_key(name), io::label_key);
    // A stored model may hold a number as fp32 spells it: 501 for 00501.
    if (const auto number = io::parse_number(name); number && same == model.classes.end())
      same = std::ranges::find(model.classes, fmt::format("{}", *number));
    if (same == model.classes.end()) throw Error("the model has no class " + excerpt(name));
    in_model.push_back(same - model.classes.begin());
  }
  for (Index& which : found.of_rows) which = in_model[which];
  return found.of_rows;
}

void write_predictions(const io::Path& path, const som::Classifier& model,
                       std::span<const Index> found) {
  std::vector<std::string_view> labels;
  for (const Index which : found) labels.emplace_back(model.classes[which]);
  io::write_table(path, Matrix<float>(std::ssize(found), 0), {"class"}, labels);
}

}  // namespace

void Classification::declare(SettingList& list) {
  list.option("model", model, "A classifier that kohonen train wrote").required();
  source.declare(list);
  declare_labels(list, source.options);
  list.option("--sheet", sheet, "Also draw the prototypes into this .png or .svg");
  list.option("--predictions", predictions,
              "Also write each row's class to this .csv or .tsv; the rows then need no labels");
  backends::declare_cuda_or_cpu(list, backend);
}

ClassificationResult classify_rows(const Classification& job, Reporter& reporter) {
  if (!job.sheet.empty()) render::picture_format(job.sheet);
  io::require_extension(job.predictions, {".csv", ".tsv"});
  io::check_outputs({job.model, job.source.path, job.source.labels_path()},
                    {job.sheet, job.predictions});
  const som::Classifier model = io::read_classifier(job.model);
  const io::Samples samples = job.source.read(model.inputs, model.preparation, reporter);
  if (samples.labels.empty() && job.predictions.empty()) {
    throw FileError(job.source.path,
                    "has no labels; give --labels, --label-column or --predictions");
  }
  const std::vector<Index> truth = with_file_context(
      job.source.labels_path(), [&] { return true_classes(samples.labels, model); });

  const auto backend = backends::open_som(
      job.backend, backends::Job::search(samples.rows, model.prototypes.vectors.rows()));
  const std::vector<Index> found = som::classify(*backend, model.prototypes, samples.rows);
  if (!job.sheet.empty()) {
    io::write_file(job.sheet, render::draw_prototypes(model, render::picture_format(job.sheet)));
  }
  if (!job.predictions.empty()) write_predictions(job.predictions, model, found);
  ClassificationResult result{*backend, model, std::ssize(found)};
  if (!truth.empty()) result.confusion.emplace(truth, found, model.prototypes.classes());
  return result;
}

}  // namespace texelnet::jobs
