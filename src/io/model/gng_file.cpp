#include "io/model/gng_file.h"

#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

/// Calls `visit(key, value)` for each value of the metadata.
template <class Model, class Visit>
void for_each_value(Model& model, Visit visit) {
  visit("origin", model.normalisation.origin);
  visit("size", model.normalisation.size);
  visit("signals", model.graph.signals);
  visit("max_nodes", model.rule.max_nodes);
  visit("lambda", model.rule.lambda);
  visit("max_age", model.rule.max_age);
  visit("winner_rate", model.rule.winner_rate);
  visit("neighbour_rate", model.rule.neighbour_rate);
  visit("alpha", model.rule.alpha);
  visit("beta", model.rule.beta);
  visit("utility_ratio", model.rule.utility_ratio);
  visit("seed", model.rule.seed);
}

void require(bool sound, std::string_view part) {
  if (!sound) throw Error(fmt::format("the model's {} are damaged", part));
}

bool within(double value, double least, double most) { return value >= least && value <= most; }

bool all_within(std::span<const float> values, double least, double most) {
  return std::ranges::all_of(values, [&](float value) { return within(value, least, most); });
}

void check_rule(const gng::Model& model) {
  const gng::Rule& rule = model.rule;
  require(within(rule.max_nodes, 2, gng::most_nodes) && rule.lambda > 0 &&
              within(rule.max_age, 1, 1e7) &&
              all_within(std::array{rule.winner_rate, rule.neighbour_rate, rule.alpha}, 0, 1) &&
              within(rule.beta, 0.5, 1) && rule.utility_ratio >= 0 &&
              model.normalisation.size > 0 && within(double(model.graph.signals), 0, 1e18),
          "parameters");
}

void decode_edges(const Safetensors& file, gng::Model& model) {
  gng::Graph& graph = model.graph;
  const MatrixView<const float> edges = checked(file, "edges", {-1, 3}).matrix();
  std::vector<bool> linked(graph.nodes.count());
  for (Index i = 0; i < edges.rows(); ++i) {
    require(all_within(edges.row(i).first(2), 0, graph.nodes.count() - 1) &&
                within(edges(i, 2), 0, model.rule.max_age),
            "edges");
    const gng::Edge edge{int(edges(i, 0)), int(edges(i, 1)), int(edges(i, 2))};
    require(edge.a < edge.b && (i == 0 || graph.edges.back() < gng::Edge{edge.a, edge.b}), "edges");
    graph.edges.push_back(edge);
    linked[edge.a] = linked[edge.b] = true;
  }
  require(std::ranges::count(linked, false) == 0, "edges");
}

}  // namespace

gng::Model decode_gng_model(std::string_view bytes) {
  const Safetensors file = decode_safetensors(bytes);
  file.require_kind("gng", gng_format_version);
  gng::Model model;
  for_each_value(model, [&]<class T>(const char* key, T& value) { value = parsed<T>(file, key); });
  check_rule(model);
  const auto dimensions = int(model.normalisation.origin.size());
  const Tensor& nodes = checked(file, "nodes", {-1, dimensions});
  const Index count = nodes.shape[0];
  gng::Graph& graph = model.graph;
  graph.nodes = {{count, gng::stride_of(dimensions)}, dimensions};
  copy(nodes.matrix(), graph.nodes.values.view().block({0, 0, dimensions, count}));
  graph.errors = checked(file, "errors", {count}).values;
  graph.utilities = checked(file, "utilities", {count}).values;
  const std::vector<float>& slots = checked(file, "slots", {count}).values;
  require(all_within(nodes.values, -2e6, 2e6) && all_within(slots, 0, gng::most_nodes - 1) &&
              all_within(graph.errors, 0, INFINITY) && all_within(graph.utilities, 0, INFINITY),
          "nodes");
  graph.slots.assign(slots.begin(), slots.end());
  require(std::ranges::adjacent_find(graph.slots, std::greater_equal()) == graph.slots.end(),
          "slots");
  decode_edges(file, model);
  if (!file.metadata.contains("ids")) return model;
  model.ids = parsed<std::vector<Index>>(file, "ids");
  model.next_id = parsed<Index>(file, "next_id");
  require(std::ssize(model.ids) == count && std::ranges::max(model.ids) < model.next_id &&
              model.next_id < Index{1} << 62,
          "ids");
  return model;
}

gng::Model read_gng_model(const Path& path) {
  return with_file_context(path, [&] { return decode_gng_model(read_file(path)); });
}

std::string encode_gng_model(const gng::Model& model) {
  const gng::Graph& graph = model.graph;
  const Index count = graph.nodes.count();
  Safetensors file;
  file.set_kind("gng", gng_format_version);
  for_each_value(model, [&](const char* key, const auto& value) { set_json(file, key, value); });
  if (!model.ids.empty()) {
    set_json(file, "ids", model.ids);
    set_json(file, "next_id", model.next_id);
  }
  Tensor& nodes = file.tensors["nodes"] = {{count, graph.nodes.dimensions}};
  for (Index node = 0; node < count; ++node) {
    std::copy_n(&graph.nodes.values(node, 0), graph.nodes.dimensions,
                std::back_inserter(nodes.values));
  }
  file.tensors["errors"] = {{count}, graph.errors};
  file.tensors["utilities"] = {{count}, graph.utilities};
  file.tensors["slots"] = {{count}, {graph.slots.begin(), graph.slots.end()}};
  Tensor& edges = file.tensors["edges"] = {{std::ssize(graph.edges), 3}};
  for (const auto& [a, b, age] : graph.edges)
    edges.values.insert(edges.values.end(), {float(a), float(b), float(age)});
  return encode_safetensors(file);
}

}  // namespace texelnet::io
