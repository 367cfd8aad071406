#include "jobs/gas_fitting.h"

#include <fmt/core.h>

#include "io/file/outputs.h"
#include "io/model/gng_file.h"
#include "jobs/sample_source.h"

namespace texelnet::jobs {
namespace {

std::optional<gng::Model> resumed_model(const GasFitting& fitting, Reporter& reporter) {
  if (fitting.resume.empty()) return {};
  if (!exists(io::Path(fitting.resume))) {
    reporter.note(starting_afresh(fitting.resume));
    return {};
  }
  gng::Model model = io::read_gng_model(fitting.resume);
  const gng::Rule stored = model.rule;
  model.rule = fitting.settings.rule(stored, true);
  if (model.rule.beta != stored.beta || model.rule.max_age < stored.max_age) {
    throw UsageError("a resumed graph keeps its beta, and its greatest age cannot fall");
  }
  model.rule.max_nodes = std::max(model.rule.max_nodes, model.graph.nodes.count());
  return model;
}

GasJob make_gas_job(const GasFitting& fitting, const gng::Cloud& cloud,
                    const std::optional<gng::Model>& resumed) {
  if (!resumed) return {cloud, fitting.settings.rule_for(cloud.points.rows(), fitting.goal)};
  GasJob job(cloud, resumed->rule, &resumed->normalisation);
  job.model = {resumed->graph, resumed->normalisation, resumed->rule};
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

}  // namespace

void declare(SettingList& list, io::CloudOptions& cloud, bool of_frames) {
  std::vector<std::string> kinds{"auto", "dark", "light"};
  if (of_frames) kinds.emplace_back("moving");
  list.choice("--foreground", cloud.foreground.kind, kinds,
              "The pixels to learn; auto is what moves in a video, else the border's rarer tone");
  list.option("--threshold", cloud.foreground.threshold,
              "The tone between dark and light (128), or the least change that moves (40)")
      .between(1, 255);
  declare_keep_strays(list, cloud.keep_strays);
  declare(list, cloud.columns);
  cloud.format.declare(list);
}

io::CloudOptions reporting(io::CloudOptions cloud, Reporter& reporter) {
  cloud.note = [&reporter](const std::string& text) { reporter.note(text); };
  return cloud;
}

void GasFitting::declare(SettingList& list) {
  list.option("input", input,
              "A point cloud (PLY, PCD, LAS, XYZ, OBJ or KITTI), an image or a table")
      .required();
  list.option("-o,--output", outputs,
              "The graph as .ply or .graphml, or a model under any other name; may be repeated")
      .required();
  list.option("--assignments", assignments,
              "Also write each point's node and component to this .csv");
  list.option("--seconds", goal.seconds, "Stop after this many seconds").between(1e-3, 1e9);
  list.option("--signals", goal.signals, "Learn exactly this many signals").between(1, 1e15);
  list.option("--resume", resume, "Go on from this model, or start afresh if there is none");
  settings.declare_fitting(list, goal);
  jobs::declare(list, cloud, false);
}

GasResult fit_gas(const GasFitting& fitting, Reporter& reporter) {
  const GasSettings& settings = fitting.settings;
  if (settings.mode == GasSettings::Mode::batch && fitting.goal.signals > 0) {
    throw UsageError("batch mode counts no signals");
  }
  io::require_extension(fitting.assignments, {".csv"});
  std::vector<std::string> outputs = fitting.outputs;
  outputs.push_back(fitting.assignments);
  io::check_outputs({fitting.input, fitting.resume}, outputs);

  const std::optional<gng::Model> resumed = resumed_model(fitting, reporter);
  io::CloudOptions options = reporting(fitting.cloud, reporter);
  if (resumed) options.dimensions = resumed->graph.nodes.dimensions;
  const io::CloudFile file = io::read_cloud_file(fitting.input, options);
  const gng::Cloud& cloud = file.cloud;
  reporter.account(file.account);
  for (const std::string& output : fitting.outputs) {
    io::require_graph_format(output, cloud.points.columns());
    note_if_named_as_table(output, "--assignments", reporter);
  }
  GasJob job =
      with_file_context(fitting.input, [&] { return make_gas_job(fitting, cloud, resumed); });
  if (cloud.dropped > 0) {
    reporter.note(fmt::format("dropped {} points that are not finite", cloud.dropped));
  }

  const auto backend = backends::open_gng(settings.backend, job.estimate(settings, fitting.goal));
  gng::Goal goal = fitting.goal;
  goal.is_interrupted = [&] { return reporter.interrupted(); };
  reporter.catch_interrupts();
  const Stopwatch watch;
  job.grow(*backend, settings, goal, reporter.progress("growing"));
  const double learning_seconds = watch.seconds();
  const bool interrupted = reporter.interrupted();
  const auto& [points, model] = job;
  const std::vector<gng::Key> nearest = backend->nearest(points, model.graph.nodes);
  for (const std::string& output : fitting.outputs) io::write_graph(output, model);
  if (!fitting.assignments.empty()) {
    const bool image = io::cloud_kind(fitting.input) == io::CloudKind::image;
    io::write_file(fitting.assignments,
                   encode_assignments(model, file.kept, nearest, image ? &cloud.points : nullptr));
  }
  return {*backend,
          model.graph,
          points.count(),
          cloud.dropped,
          model.normalisation.size * gng::rms_error(nearest),
          learning_seconds,
          interrupted};
}

}  // namespace texelnet::jobs
