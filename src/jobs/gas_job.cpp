#include "jobs/gas_job.h"

#include <fmt/format.h>

#include "backends/request_settings.h"
#include "gng/tracking.h"

namespace texelnet::jobs {

void GasSettings::declare_fitting(SettingList& list, gng::Goal& goal) {
  list.choice("--mode", mode, {mode_names.begin(), mode_names.end()},
              "How the graph grows; exact and paper give the same one, and batch suits large ones");
  list.option("--nodes", max_nodes, "The most nodes (a tenth of the points, up to 5000)")
      .between(2, gng::most_nodes);
  list.option("--error", goal.rms_error, "Stop growing at this RMS distance to the nearest node")
      .between(1e-300, 1e300);
  list.option("--settle", goal.settle, "The signals for each node after growth has ended")
      .between(0, 1e9);
  declare_rule(list, {});
}

void GasSettings::declare_online(SettingList& list, const gng::Rule& defaults) {
  list.choice("--mode", mode, {mode_names.begin(), mode_names.begin() + 2},
              "How the nearest nodes are found; both ways give the same graph");
  list.option("--nodes", max_nodes,
              "The most nodes of a graph (1000 for a stream, else a tenth of the points)")
      .between(2, gng::most_nodes);
  declare_rule(list, defaults);
}

void GasSettings::declare_rule(SettingList& list, const gng::Rule& defaults) {
  list.option("--lambda", lambda, "The signals from one insertion of a node to the next")
      .in_python("insert_every")
      .with_default(fmt::to_string(defaults.lambda))
      .between(1, 1e9);
  list.option("--max-age", max_age, "The age, in signals that its ends win, at which an edge goes")
      .with_default(fmt::to_string(defaults.max_age))
      .between(1, 1e7);
  list.option("--winner-rate", winner_rate,
              "The share of the way to a signal that its nearest node moves")
      .with_default(fmt::to_string(defaults.winner_rate))
      .between(0, 1);
  list.option("--neighbour-rate", neighbour_rate,
              "The share of the way that the nearest node's neighbours move")
      .with_default(fmt::to_string(defaults.neighbour_rate))
      .between(0, 1);
  list.option("--alpha", alpha, "The factor applied to the errors of a new node's two neighbours")
      .with_default(fmt::to_string(defaults.alpha))
      .between(0, 1);
  list.option("--beta", beta,
              "The factor applied to all errors after each signal (1 - 1 / (20 * nodes))")
      .between(0.5, 1);
  list.option("--utility", utility_ratio,
              "GNG-U removes a node when the greatest error is this many times its utility; 0 "
              "never does")
      .with_default(fmt::to_string(defaults.utility_ratio))
      .between(0, 1e9);
  list.option("--seed", seed, "The seed of the signals");
  backends::declare_cuda_or_cpu(list, backend);
}

gng::Rule GasSettings::rule(gng::Rule defaults, bool keep_beta) const {
  const int nodes = max_nodes.value_or(defaults.max_nodes);
  return {.max_nodes = nodes,
          .lambda = lambda.value_or(defaults.lambda),
          .max_age = max_age.value_or(defaults.max_age),
          .winner_rate = winner_rate.value_or(defaults.winner_rate),
          .neighbour_rate = neighbour_rate.value_or(defaults.neighbour_rate),
          .alpha = alpha.value_or(defaults.alpha),
          .beta = beta.value_or(keep_beta ? defaults.beta : gng::Rule::default_beta(nodes)),
          .utility_ratio = utility_ratio.value_or(defaults.utility_ratio),
          .seed = seed != 0 ? seed : defaults.seed};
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

GasJob::GasJob(const gng::Cloud& cloud, gng::Model earlier)
    : points(earlier.normalisation.apply(cloud)), model(std::move(earlier)) {}

backends::Job GasJob::estimate(const GasSettings& settings, const gng::Goal& goal) const {
  const gng::Rule& rule = model.rule;
  if (settings.mode == GasSettings::Mode::batch)
    return backends::Job::batch_gas(points, rule.max_nodes);
  const double growing = double(rule.max_nodes) * double(rule.lambda + goal.settle);
  return backends::Job::gas(settings.search(), points.dimensions, rule.max_nodes,
                            goal.signals > 0 ? double(goal.signals) : growing);
}

void GasJob::grow(gng::Backend& backend, const GasSettings& settings, gng::Goal goal,
                  const Progress& progress) {
  goal.rms_error /= model.normalisation.size;
  model.graph =
      settings.mode == GasSettings::Mode::batch
          ? gng::fit_batch(backend, points, model.graph, model.rule, goal, progress)
          : gng::fit(backend, points, model.graph, model.rule, settings.search(), goal, progress);
}

void GasJob::follow(const GasSettings& settings) {
  // The stored errors are in the scale of their beta, and no edge may be past the greatest age.
  gng::Rule rule = settings.rule(model.rule, true);
  rule.beta = model.rule.beta;
  rule.max_age = std::max(rule.max_age, model.rule.max_age);
  rule.max_nodes = std::max(rule.max_nodes, model.graph.nodes.count());
  if (rule.utility_ratio == 0) rule.utility_ratio = gng::tracking_rule.utility_ratio;
  model.rule = rule;
  gng::follow(model, points, settings.search());
}

void declare_keep_strays(SettingList& list, bool& keep_strays) {
  list.flag("--keep-strays", keep_strays, "Also learn the few points that lie far from all others");
}

}  // namespace texelnet::jobs
