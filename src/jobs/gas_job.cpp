#include "jobs/gas_job.h"

#include <fmt/core.h>

namespace texelnet::jobs {

gng::Rule GasSettings::rule(gng::Rule usual, bool keep_beta) const {
  const auto take = [&](auto member) {
    if (given.*member >= 0) usual.*member = given.*member;
  };
  for (const auto member : {&gng::Rule::max_nodes, &gng::Rule::lambda, &gng::Rule::max_age})
    take(member);
  for (const auto member : {&gng::Rule::winner_rate, &gng::Rule::neighbour_rate, &gng::Rule::alpha,
                            &gng::Rule::utility_ratio}) {
    take(member);
  }
  if (!keep_beta) usual.beta = gng::Rule::default_beta(usual.max_nodes);
  take(&gng::Rule::beta);
  if (given.seed != 0) usual.seed = given.seed;
  return usual;
}

gng::Rule GasSettings::rule_for(Index points, const gng::Goal& goal) const {
  const bool has_other_limit = goal.rms_error > 0 || goal.seconds > 0 || goal.signals > 0;
  return rule({.max_nodes = int(has_other_limit ? std::clamp<Index>(points, 2, 100'000)
                                                : std::clamp<Index>(points / 10, 2, 5000))});
}

GasJob::GasJob(const gng::Cloud& cloud, const gng::Rule& rule,
               const gng::Normalisation* normalisation) {
  model.rule = rule;
  if (!cloud.points.empty()) {
    model.normalisation =
        normalisation != nullptr ? *normalisation : gng::Normalisation::around(cloud);
    points = model.normalisation.apply(cloud);
    model.graph = gng::first_graph(points, rule.seed);
  }
  if (model.graph.nodes.count() > 0) return;
  throw Error(fmt::format("a graph needs two different points; there are {} in all{}",
                          cloud.points.rows(),
                          cloud.dropped > 0 ? ", beside those that are not finite" : ""));
}

backends::Job GasJob::estimate(const GasSettings& settings, const gng::Goal& goal) const {
  const gng::Rule& rule = model.rule;
  if (settings.mode == "batch") return backends::Job::batch_gas(points, rule.max_nodes);
  const double usual = double(rule.max_nodes) * double(rule.lambda + goal.settle);
  return backends::Job::gas(settings.search(), points.dimensions, rule.max_nodes,
                            goal.signals > 0 ? double(goal.signals) : usual);
}

void GasJob::grow(gng::Backend& backend, const GasSettings& settings, gng::Goal goal,
                  const Progress& progress) {
  goal.rms_error /= model.normalisation.size;
  model.graph =
      settings.mode == "batch"
          ? gng::fit_batch(backend, points, model.graph, model.rule, goal, progress)
          : gng::fit(backend, points, model.graph, model.rule, settings.search(), goal, progress);
}

}  // namespace texelnet::jobs
