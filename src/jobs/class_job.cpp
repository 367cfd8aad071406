#include "jobs/class_job.h"

#include <fmt/core.h>

#include "backends/request_settings.h"

namespace texelnet::jobs {

void ClassSettings::declare(SettingList& list) {
  list.option("--counts", counts,
              "The prototypes of each class, or one number for all (by the paper's rule)")
      .comma_separated()
      .between(1, 1e6);
  list.option("--max-clusters", cap, "The most prototypes that the paper's rule gives a class")
      .between(1, 1e6);
  list.choice("--schedule", schedule, {schedule_names.begin(), schedule_names.end()},
              "The order of the updates; racing is the paper's kernel, and needs cuda");
  list.option("--block", rule.block,
              "The rows that find their winners at once in the parallel schedule")
      .between(1, 1e6);
  list.option("--epochs", rule.epochs,
              "The number of passes over the rows; the rate starts at 0.6, and falls by 4% in each")
      .between(0, 1e6);
  list.flag("--refine", refine, "Then move the prototypes by learning vector quantisation (GLVQ)");
  list.option("--refine-epochs", glvq.epochs, "The number of GLVQ's passes over the rows")
      .between(1, 1e6);
  list.option("--refine-step", glvq.first_step, "The size of GLVQ's first step").between(1e-6, 0.5);
  list.option("--steepness", glvq.steepness, "The steepness of GLVQ's sigmoid").between(0.1, 80);
  list.flag("--deskew", preparation.deskew, "Shear pictures of light ink upright");
  list.flag("--sqrt", preparation.square_root, "Take the square root of each value");
  jobs::declare(list, preparation);
  list.choice("--normalise", preparation.unit_length, {"none", "unit"},
              "With unit, each row is scaled to length 1, which suits pictures");
  list.option("--pca", preparation.components, "Keep this many principal components")
      .between(1, 1024);
  list.option("--seed", glvq.seed, "The seed of the first prototypes, and of GLVQ's batches");
  backends::declare_cuda_or_cpu(list, backend);
}

som::PaperRule ClassSettings::paper_rule() const {
  som::PaperRule chosen = rule;
  if (schedule == Schedule::sequential) chosen.block = 1;
  chosen.racing = schedule == Schedule::racing;
  if (chosen.racing && backend == "cpu") throw UsageError("only cuda has the racing schedule");
  return chosen;
}

ClassJob::ClassJob(ClassSettings chosen, data::RowSet& data, std::span<const Index> labels,
                   std::vector<std::string> classes)
    : settings(std::move(chosen)) {
  const Index count = std::ssize(classes);
  if (settings.counts.size() == 1) settings.counts.resize(count, Index{settings.counts[0]});
  if (!settings.counts.empty() && std::ssize(settings.counts) != count) {
    throw Error(fmt::format("--counts has {} numbers, but there are {} classes",
                            settings.counts.size(), count));
  }
  model.classes = std::move(classes);
  model.preparation = data::Preparation::fit(data, settings.preparation);
  auto* on_gpu = dynamic_cast<data::GpuRows*>(&data);
  rows = on_gpu != nullptr ? som::sort_by_class(*on_gpu, labels, count)
                           : som::sort_by_class(data.own(), labels, count);
}

backends::Job ClassJob::estimate() const {
  const som::PaperRule rule = settings.paper_rule();
  const Index largest = std::ranges::max(rows.counts());
  const Index each = std::min(settings.counts.empty() ? settings.cap : settings.counts[0], largest);
  Index met = rule.epochs * each + (settings.counts.empty() ? largest / 2 : 0);
  if (settings.refine) met += settings.glvq.epochs * each * rows.classes();
  backends::Job job = backends::Job::search(rows.rows(), met);
  job.launches = 4 * double(rule.epochs * divide_up(largest, rule.block));
  return job;
}

void ClassJob::start(som::LoadedClasses& loaded) {
  model.prototypes = som::random_prototypes(
      rows, settings.counts.empty() ? loaded.count_clusters(settings.cap) : settings.counts,
      settings.glvq.seed);
}

void ClassJob::train(som::Backend& backend, const Progress& training, const Progress& refining) {
  const auto loaded = backend.load(rows);
  start(*loaded);
  som::ByClass& prototypes = model.prototypes;
  prototypes.vectors = loaded->make_trainer(prototypes, settings.paper_rule())->finish(training);
  if (!settings.refine) return;
  const som::Glvq glvq = som::fitted(settings.glvq, rows, prototypes);
  prototypes.vectors = loaded->make_trainer(prototypes, glvq)->finish(refining);
}

}  // namespace texelnet::jobs
