#include "jobs/class_job.h"

#include <fmt/core.h>

namespace texelnet::jobs {

som::PaperRule ClassSettings::paper_rule() const {
  som::PaperRule chosen = rule;
  if (schedule == "sequential") chosen.block = 1;
  chosen.racing = schedule == "racing";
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
  model.preparation = settings.preparation.fit(data, settings.normalise == "unit");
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
