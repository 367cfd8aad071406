#include <fmt/core.h>

#include "core/error.h"
#include "gng/fitting.h"
#include "gng_options.h"
#include "io/model/gng_file.h"

namespace texelnet::cli {
namespace {

struct GngFitArguments {
  std::string input, resume, assignments;
  std::vector<std::string> outputs;
  GasArguments gas;
  gng::Goal goal;
};

jobs::GasJob make_job(const GngFitArguments& arguments, const gng::Cloud& cloud) {
  if (arguments.resume.empty())
    return {cloud, arguments.gas.rule_for(cloud.points.rows(), arguments.goal)};
  gng::Model model = io::read_gng_model(arguments.resume);
  const gng::Rule stored = model.rule;
  model.rule = arguments.gas.rule(stored, true);
  if (model.rule.beta != stored.beta || model.rule.max_age < stored.max_age) {
    throw UsageError("a resumed graph keeps its beta, and its greatest age cannot fall");
  }
  model.rule.max_nodes = std::max(model.rule.max_nodes, model.graph.nodes.count());
  jobs::GasJob job(cloud, model.rule, &model.normalisation);
  job.model = std::move(model);
  return job;
}

/// A line for each row of the input; that of a dropped row is empty.
std::string encode_assignments(const gng::Model& model, const std::vector<bool>& kept,
                               std::span<const gng::Key> nearest, const Matrix<double>* pixels) {
  const std::vector<int> components = gng::components(model.graph);
  std::string text =
      pixels != nullptr ? "x,y,node,component,distance\n" : "node,component,distance\n";
  const auto out = std::back_inserter(text);
  Index point = 0;
  for (const bool there : kept) {
    if (!there) {
      text += ",,\n";
      continue;
    }
    if (pixels != nullptr) fmt::format_to(out, "{},{},", (*pixels)(point, 0), (*pixels)(point, 1));
    const gng::Key key = nearest[point++];
    fmt::format_to(out, "{},{},{:.7g}\n", gng::node_of(key), components[gng::node_of(key)],
                   model.normalisation.size * std::sqrt(gng::value_of(key)));
  }
  return text;
}

void run_gng_fit(const GngFitArguments& arguments, Console& console) {
  const Stopwatch total;
  const bool batch = arguments.gas.mode == "batch";
  if (batch && arguments.goal.signals > 0) throw UsageError("batch mode counts no signals");
  if (!arguments.assignments.empty() && io::extension(arguments.assignments) != ".csv") {
    throw UsageError(arguments.assignments + ": the name must end in .csv");
  }
  std::vector<std::string> outputs = arguments.outputs;
  outputs.push_back(arguments.assignments);
  check_outputs({arguments.input, arguments.resume}, outputs);

  Matrix<double> rows = io::read_cloud_rows(arguments.input, arguments.gas.cloud_options());
  std::vector<bool> kept(rows.rows());
  for (Index y = 0; y < rows.rows(); ++y) kept[y] = io::is_finite(rows.row(y));
  const gng::Cloud cloud = io::finite_points(std::move(rows));
  for (const std::string& output : outputs)
    io::require_graph_format(output, cloud.points.columns());
  jobs::GasJob job = with_file_context(arguments.input, [&] { return make_job(arguments, cloud); });
  const auto& [points, model] = job;

  const auto backend =
      backends::open_gng(arguments.gas.backend, job.estimate(arguments.gas, arguments.goal));
  const Stopwatch watch;
  job.grow(*backend, arguments.gas, arguments.goal, console.progress("growing"));
  const double learning_seconds = watch.seconds();
  const std::vector<gng::Key> nearest = backend->nearest(points, model.graph.nodes);
  for (const std::string& output : arguments.outputs) io::write_graph(output, model);
  if (!arguments.assignments.empty()) {
    const bool image = io::cloud_kind(arguments.input) == io::CloudKind::image;
    io::write_file(arguments.assignments,
                   encode_assignments(model, kept, nearest, image ? &cloud.points : nullptr));
  }

  const gng::Graph& graph = model.graph;
  const double error = model.normalisation.size * gng::rms_error(nearest);
  const int components = gng::count_components(graph);
  if (cloud.dropped > 0)
    console.note(fmt::format("dropped {} points that are not finite", cloud.dropped));
  Json result = describe(*backend);
  result.update({{"mode", arguments.gas.mode},
                 {"points", points.count()},
                 {"dropped", cloud.dropped},
                 {"nodes", graph.nodes.count()},
                 {"edges", graph.edges.size()},
                 {"components", components},
                 {"signals", graph.signals},
                 {"rms_error", error},
                 {"learning_seconds", learning_seconds},
                 {"seconds", total.seconds()}});
  console.summary(result, fmt::format("{}: {} nodes, {} edges and {} component{} from {} points in "
                                      "{:.3g} s on {}; RMS error {:.4g}",
                                      arguments.outputs[0], graph.nodes.count(), graph.edges.size(),
                                      components, components == 1 ? "" : "s", points.count(),
                                      learning_seconds, where(*backend), error));
}

}  // namespace

void add_gng_fit(const Command& parent) {
  const auto [command, arguments] =
      parent.add("fit", "Learn the graph of a cloud, a table or a mask", run_gng_fit);
  command.option("input", arguments.input, "PLY, PCD, XYZ, OBJ, an image or a table").required();
  command
      .option("-o,--output", arguments.outputs,
              ".ply, .graphml, or any other name for a model; may be repeated")
      .required();
  command.option("--assignments", arguments.assignments,
                 "Also write each point's node and component: .csv");
  command
      .option("--mode", arguments.gas.mode,
              "exact and paper give the same graph; batch is for large ones")
      .one_of({"exact", "paper", "batch"});
  command
      .option("--nodes", arguments.gas.given.max_nodes,
              "The most nodes (a tenth of the points, up to 5000)")
      .without_default()
      .between(2, gng::most_nodes);
  command
      .option("--error", arguments.goal.rms_error,
              "Stop growing at this RMS distance to the nearest node")
      .between(1e-300, 1e300);
  command.option("--seconds", arguments.goal.seconds, "Stop after this time").between(1e-3, 1e9);
  command.option("--signals", arguments.goal.signals, "Learn exactly this many signals")
      .between(1, 1e15);
  command.option("--settle", arguments.goal.settle, "Signals for each node, after growth has ended")
      .between(0, 1e9);
  command.option("--resume", arguments.resume, "Go on from this model");
  command
      .option("--foreground", arguments.gas.foreground,
              "Of an image; auto is the rarer tone on its border")
      .one_of({"auto", "dark", "light"});
  arguments.gas.declare(command, {});
}

}  // namespace texelnet::cli
