#include "jobs/network_summary.h"

#include <fmt/format.h>

#include "io/model/foreign_models.h"
#include "jobs/graph_job.h"
#include "jobs/settings.h"
#include "mlp/picture_graph.h"

namespace texelnet::jobs {
namespace {

void add_names(NetworkSummary& summary, const io::Names& names) {
  const auto add = [&](const char* key, const char* label, const std::vector<std::string>& list) {
    if (list.empty()) return;
    summary.facts[key] = list;
    summary.lines.push_back(fmt::format("{}: {}", label, fmt::join(list, ", ")));
  };
  add("input_names", "inputs", names.inputs);
  add("output_names", "outputs", names.outputs);
  add("classes", "classes", names.classes);
}

NetworkSummary summarise_layers(const io::MlpModel& model) {
  const mlp::Network& network = model.network;
  NetworkSummary summary{
      {{"kind", "mlp"},
       {"shape", network.shape()},
       {"inputs", network.inputs()},
       {"outputs", network.outputs()},
       {"parameters", network.parameter_count()}},
      {fmt::format("{} network, {} parameters", network.shape(), network.parameter_count())}};
  auto& [facts, lines] = summary;
  for (const mlp::Layer& layer : network.layers()) {
    facts["layers"].push_back({{"inputs", layer.inputs()},
                               {"units", layer.units()},
                               {"activation", name(layer.activation)}});
    lines.push_back(
        fmt::format("  {} -> {}, {}", layer.inputs(), layer.units(), name(layer.activation)));
  }
  add_names(summary, model.names);
  if (!model.image) return summary;
  for (const mlp::Tap& tap : model.image->taps())
    facts["taps"].push_back({tap.plane, tap.x, tap.y});
  for (const mlp::Stage& stage : model.image->preprocessing().stages) {
    facts["stages"].push_back(stage.network.shape());
    lines.push_back("before it, a stage: " + stage.network.shape());
  }
  facts["threshold"] = model.image->threshold();
  lines.push_back(fmt::format("for pages: {} taps within {} pixels; text above {}",
                              model.image->taps().size(), model.image->reach(),
                              model.image->threshold()));
  return summary;
}

Index parameter_count(const graph::Graph& graph) {
  Index count = 0;
  for (const graph::Pass& pass : graph.passes())
    count += std::ssize(pass.weights) + std::ssize(pass.biases);
  return count;
}

/// For example "25.4 G".
std::string with_prefix(double number) {
  constexpr std::array prefixes{"", "k", "M", "G", "T"};
  std::size_t power = 0;
  for (; number >= 999.5 && power + 1 < prefixes.size(); ++power) number /= 1000;
  return fmt::format("{:.3g} {}", number, prefixes.at(power));
}

void add_pass(NetworkSummary& summary, const graph::Graph& graph, const graph::Plan& plan,
              const graph::PlannedPass& planned) {
  const graph::Pass& pass = graph.passes()[planned.number];
  const graph::PlannedPlane& plane = plan.planes[planned.number + 1];
  const Index cells = plane.region.width * plane.region.height;
  const Index multiply_adds = cells * std::ssize(pass.weights);
  std::vector<int> reads;
  reads.reserve(planned.reads.size());
  for (const graph::PlannedInput& input : planned.reads) reads.push_back(input.plane);
  std::vector<std::string_view> steps;
  steps.reserve(pass.steps.size());
  for (const graph::Step& step : pass.steps) steps.push_back(name(step.function));
  summary.facts["passes"].push_back({{"plane", planned.number + 1},
                                     {"operation", name(pass.operation)},
                                     {"reads", reads},
                                     {"window", {pass.x.taps, pass.y.taps}},
                                     {"stride", {pass.x.stride, pass.y.stride}},
                                     {"steps", steps},
                                     {"channels", pass.channels},
                                     {"width", plane.width},
                                     {"height", plane.height},
                                     {"multiply_adds", multiply_adds},
                                     {"bytes", 4 * cells * pass.channels}});
  std::string operation(name(pass.operation));
  if (pass.x.taps * pass.y.taps > 1) operation += fmt::format(" {}x{}", pass.x.taps, pass.y.taps);
  if (pass.x.stride * pass.y.stride > 1)
    operation += fmt::format(" /{}", std::max(pass.x.stride, pass.y.stride));
  summary.lines.push_back(
      fmt::format("{:>5}  {:<20}{:<10}{:>18}{:>15}{:>10}{}{}", planned.number + 1, operation,
                  fmt::format("{} ", fmt::join(reads, ",")),
                  fmt::format("{} x {} x {}", plane.width, plane.height, pass.channels),
                  multiply_adds > 0 ? with_prefix(double(multiply_adds)) : "",
                  with_prefix(4.0 * double(cells * pass.channels)) + "B", steps.empty() ? "" : "  ",
                  fmt::join(steps, ", ")));
}

std::string accepted_sizes(const mlp::GraphModel& model, std::optional<int> multiple) {
  if (model.takes_rows()) return "the rows of a table";
  const std::string arrays = model.input.axes() + " arrays";
  if (!multiple) return fmt::format("{} of {} x {}", arrays, model.width, model.height);
  return *multiple == 1 ? arrays + " of any size"
                        : fmt::format("{} whose sides are multiples of {}", arrays, *multiple);
}

NetworkSummary summarise_graph(const mlp::GraphModel& model, std::string_view size) {
  const graph::Graph& graph = model.graph;
  const auto [width, height] = size.empty() ? typical_sides(model) : parse_sides(size);
  output_sides(graph, width, height);
  const graph::Plan plan = graph::make_plan(graph, width, height);
  const std::optional<int> multiple = mlp::size_multiple(graph);
  NetworkSummary summary{
      {{"kind", "graph"},
       {"inputs", model.inputs()},
       {"outputs", model.outputs()},
       {"parameters", parameter_count(graph)},
       {"input_layout", model.input.axes()},
       {"output_layout", model.output.axes()},
       {"size_multiple", multiple.value_or(0)},
       {"width", width},
       {"height", height},
       {"multiply_adds", plan.multiply_adds(graph)},
       {"bytes", plan.bytes(graph)}},
      {fmt::format("a graph of {} passes from {} to {} channels, {} parameters",
                   graph.passes().size(), model.inputs(), model.outputs(), parameter_count(graph)),
       "it takes " + accepted_sizes(model, multiple),
       fmt::format("{:>5}  {:<20}{:<10}{:>18}{:>15}{:>10}  {}", "plane", "operation", "reads",
                   "size", "multiply-adds", "memory", "then")}};
  for (const graph::PlannedPass& pass : plan.passes) add_pass(summary, graph, plan, pass);
  summary.lines.push_back(fmt::format(
      "for {} x {}: {:.0f} multiply-adds an input cell, and {}B of buffers", width, height,
      plan.multiply_adds(graph) / double(width * height), with_prefix(double(plan.bytes(graph)))));
  add_names(summary, model.names);
  if (model.page) {
    summary.facts["threshold"] = model.page->threshold;
    summary.lines.push_back(fmt::format("for pages: text above {}", model.page->threshold));
  }
  return summary;
}

}  // namespace

NetworkSummary summarise(const io::AnyModel& model, std::string_view size) {
  if (const auto* layers = std::get_if<io::MlpModel>(&model)) return summarise_layers(*layers);
  return summarise_graph(std::get<mlp::GraphModel>(model), size);
}

void ImportSettings::declare(SettingList& list) {
  list.option("file", file, "An ONNX network, or the state of an nn.Sequential").required();
  list.option("-o,--output", output, "The model file to write").required();
  declare_activations(list, activations);
}

NetworkSummary import_network(const ImportSettings& settings) {
  const auto& [file, output, activations] = settings;
  io::require_distinct(file, output);
  const io::AnyModel model = io::import_any_model(file, activations);
  std::visit([&](const auto& one) { io::write_model(output, one); }, model);
  if (const auto* layers = std::get_if<io::MlpModel>(&model)) {
    const mlp::Network& network = layers->network;
    return {{{"shape", network.shape()}, {"activations", network.activations()}},
            {fmt::format("{}: {} ({})", output, network.shape(), network.activations())}};
  }
  const graph::Graph& graph = std::get<mlp::GraphModel>(model).graph;
  return {{{"kind", "graph"},
           {"passes", graph.passes().size()},
           {"parameters", parameter_count(graph)}},
          {fmt::format("{}: a graph of {} passes, {} parameters", output, graph.passes().size(),
                       parameter_count(graph))}};
}

}  // namespace texelnet::jobs
