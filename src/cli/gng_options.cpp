#include "gng_options.h"

#include <fmt/core.h>

namespace texelnet::cli {

void GasArguments::declare(const Command& command, const gng::Rule& usual) {
  const auto declare_one = [&](const char* name, auto& value, auto shown, const char* help) {
    return command.option(name, value, fmt::format("{} ({})", help, shown)).without_default();
  };
  declare_one("--lambda", given.lambda, usual.lambda, "Signals from one insertion to the next")
      .between(1, 1e9);
  declare_one("--max-age", given.max_age, usual.max_age, "Of an edge, in signals that its ends win")
      .between(1, 1e7);
  declare_one("--winner-rate", given.winner_rate, usual.winner_rate, "Epsilon 1").between(0, 1);
  declare_one("--neighbour-rate", given.neighbour_rate, usual.neighbour_rate, "Epsilon 2")
      .between(0, 1);
  declare_one("--alpha", given.alpha, usual.alpha, "On the two errors around a new node")
      .between(0, 1);
  declare_one("--beta", given.beta, "1 - 1 / (20 * nodes)", "On all errors after each signal")
      .between(0.5, 1);
  declare_one("--utility", given.utility_ratio, usual.utility_ratio,
              "GNG-U's k, such as 3; 0 for plain GNG")
      .between(0, 1e9);
  command
      .option("--threshold", cloud.foreground.threshold,
              "Between tones (128), or from the background (40)")
      .between(1, 255);
  command.option("--ignore", cloud.ignored, "Columns of a table to leave out").comma_separated();
  command.option("--seed", given.seed, "For the signals");
  command.cuda_or_cpu_option(backend);
}

gng::Rule GasArguments::rule(gng::Rule usual, bool keep_beta) const {
  const auto take = [&](auto member) {
    if (given.*member >= 0) usual.*member = given.*member;
  };
  for (const auto member : {&gng::Rule::max_nodes, &gng::Rule::lambda, &gng::Rule::max_age})
    take(member);
  for (const auto member : {&gng::Rule::winner_rate, &gng::Rule::neighbour_rate, &gng::Rule::alpha,
                            &gng::Rule::utility_ratio}) {
    take(member);
  }
  if (!keep_beta) usual.beta = gng::Rule::usual_beta(usual.max_nodes);
  take(&gng::Rule::beta);
  if (given.seed != 0) usual.seed = given.seed;
  return usual;
}

io::CloudOptions GasArguments::cloud_options() const {
  using Kind = io::Foreground::Kind;
  io::CloudOptions options = cloud;
  if (foreground == "dark") options.foreground.kind = Kind::dark;
  if (foreground == "light") options.foreground.kind = Kind::light;
  if (foreground == "moving") options.foreground.kind = Kind::moving;
  return options;
}

gng::Model first_model(const std::string& input, const gng::Cloud& cloud, const gng::Rule& rule,
                       gng::Points& points, const gng::Frame* frame) {
  gng::Model model;
  model.rule = rule;
  if (!cloud.points.empty()) {
    model.frame = frame != nullptr ? *frame : gng::Frame::around(cloud);
    points = blaming(input, [&] { return model.frame.enter(cloud); });
    model.graph = gng::first_graph(points, rule.seed);
  }
  if (model.graph.nodes.count() > 0) return model;
  throw FileError(
      input,
      fmt::format("a graph needs two different points; there are {} in all{}", cloud.points.rows(),
                  cloud.dropped > 0 ? ", beside those that are not finite" : ""));
}

}  // namespace texelnet::cli
