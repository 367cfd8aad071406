#include <fmt/core.h>

#include "core/error.h"
#include "io/model/gng_file.h"

namespace texelnet::io {
namespace {

std::string encode_ply(const gng::Graph& graph, const Matrix<double>& places,
                       const std::vector<int>& components) {
  std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex {}\nproperty double x\nproperty double y\n"
      "property double z\nproperty int component\nelement edge {}\nproperty int vertex1\n"
      "property int vertex2\nend_header\n",
      places.rows(), graph.edges.size());
  const auto out = std::back_inserter(text);
  for (Index node = 0; node < places.rows(); ++node) {
    for (Index x = 0; x < 3; ++x)
      fmt::format_to(out, "{} ", x < places.columns() ? places(node, x) : 0);
    fmt::format_to(out, "{}\n", components[node]);
  }
  for (const gng::Edge& edge : graph.edges) fmt::format_to(out, "{} {}\n", edge.a, edge.b);
  return text;
}

std::string encode_graphml(const gng::Graph& graph, const Matrix<double>& places,
                           const std::vector<int>& components) {
  std::string text =
      "<?xml version='1.0' encoding='UTF-8'?>\n<graphml "
      "xmlns='http://graphml.graphdrawing.org/xmlns'>\n";
  const auto out = std::back_inserter(text);
  const auto declare = [&](std::string_view name, const char* owner, const char* type) {
    fmt::format_to(out, "<key id='{0}' for='{1}' attr.name='{0}' attr.type='{2}'/>\n", name, owner,
                   type);
  };
  std::vector<std::string> axes;
  for (Index x = 0; x < places.columns(); ++x) {
    axes.push_back(places.columns() <= 3 ? std::string(1, "xyz"[x]) : fmt::format("x{}", x + 1));
    declare(axes.back(), "node", "double");
  }
  declare("component", "node", "int");
  declare("age", "edge", "int");
  text += "<graph edgedefault='undirected'>\n";
  for (Index node = 0; node < places.rows(); ++node) {
    fmt::format_to(out, "<node id='{}'>", node);
    for (Index x = 0; x < places.columns(); ++x)
      fmt::format_to(out, "<data key='{}'>{}</data>", axes[x], places(node, x));
    fmt::format_to(out, "<data key='component'>{}</data></node>\n", components[node]);
  }
  for (const auto& [a, b, age] : graph.edges) {
    fmt::format_to(out, "<edge source='{}' target='{}'><data key='age'>{}</data></edge>\n", a, b,
                   age);
  }
  return text + "</graph>\n</graphml>\n";
}

}  // namespace

void require_graph_format(const Path& path, Index dimensions) {
  if (extension(path) == ".ply" && dimensions > 3) {
    throw UsageError(fmt::format("PLY holds three dimensions, not {}; use GraphML", dimensions));
  }
}

void write_graph(const Path& path, const gng::Model& model) {
  require_graph_format(path, model.graph.nodes.dimensions);
  const std::string ending = extension(path);
  if (ending != ".ply" && ending != ".graphml") return write_file(path, encode_gng_model(model));
  write_file(path, (ending == ".ply" ? encode_ply : encode_graphml)(
                       model.graph, model.normalisation.restore(model.graph.nodes.values),
                       gng::components(model.graph)));
}

}  // namespace texelnet::io
