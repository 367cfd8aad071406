#include "io/model/graph_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/strings.h"
#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

using graph::Extent;
using nlohmann::json;

constexpr int graph_format_version = 3;

std::string_view name(graph::Filter filter) {
  return filter == graph::Filter::nearest ? "nearest" : "linear";
}

std::string_view name(graph::Border border) {
  return std::array{"zero", "edge", "reflect"}.at(int(border));
}

/// The enumerator, up to `last`, that has this name.
template <class Enum>
Enum enumerator(const json& entry, Enum last) {
  const auto word = entry.get<std::string>();
  for (int i = 0; i <= int(last); ++i) {
    if (name(Enum(i)) == word) return Enum(i);
  }
  throw Error(fmt::format("a pass holds the unknown word {}", excerpt(word)));
}

int whole_number(const json& entry) {
  if (!entry.is_number_integer() || entry < 0 || entry > INT32_MAX)
    throw Error("a pass holds an impossible number");
  return entry.get<int>();
}

Extent extent_of(const json& entry) { return Extent::parse(entry.get<std::string>()); }

std::string pass_tensor(int plane, std::string_view part) {
  return fmt::format("pass{}.{}", plane, part);
}

std::string step_tensor(int plane, std::size_t step) {
  return pass_tensor(plane, fmt::format("step{}", step + 1));
}

/// A plane's number alone if it is read as it is.
json encode_input(const graph::Graph& graph, const graph::Input& input) {
  if (input == graph.whole(input.plane)) return input.plane;
  const auto axis = [](const graph::Resampling& r) {
    return json::array({r.length.text(), r.scale.text(), r.offset.text(), r.divisor.text()});
  };
  return {{"plane", input.plane},
          {"x", axis(input.x)},
          {"y", axis(input.y)},
          {"filter", name(input.filter)}};
}

graph::Input decode_input(const graph::Graph& graph, const json& entry) {
  const int plane = whole_number(entry.is_object() ? entry.at("plane") : entry);
  if (plane > graph.output()) throw Error("a pass reads a plane that does not exist yet");
  if (!entry.is_object()) return graph.whole(plane);
  const auto axis = [](const json& list) {
    return graph::Resampling{extent_of(list.at(0)), extent_of(list.at(1)), extent_of(list.at(2)),
                             extent_of(list.at(3))};
  };
  return {plane, axis(entry.at("x")), axis(entry.at("y")),
          enumerator(entry.at("filter"), graph::Filter::linear)};
}

json encode_window(const graph::Window& window) {
  return {window.taps, window.stride, window.dilation, window.start.text()};
}

graph::Window decode_window(const json& list) {
  return {whole_number(list.at(0)), whole_number(list.at(1)), whole_number(list.at(2)),
          extent_of(list.at(3))};
}

json encode_pass(const graph::Graph& graph, int plane, Safetensors& file) {
  const graph::Pass& pass = graph.passes()[plane - 1];
  json entry{{"operation", name(pass.operation)},
             {"channels", pass.channels},
             {"width", pass.width.text()},
             {"height", pass.height.text()},
             {"x", encode_window(pass.x)},
             {"y", encode_window(pass.y)},
             {"border", name(pass.border)},
             {"block", pass.block},
             {"steps", json::array()}};
  for (const graph::Input& input : pass.inputs)
    entry["inputs"].push_back(encode_input(graph, input));
  if (!pass.weights.empty()) {
    const Index depth = std::ssize(pass.weights) / pass.channels / pass.y.taps / pass.x.taps;
    file.tensors[pass_tensor(plane, "weight")] = {{pass.channels, pass.y.taps, pass.x.taps, depth},
                                                  pass.weights};
    file.tensors[pass_tensor(plane, "bias")] = {{pass.channels}, pass.biases};
  }
  for (std::size_t i = 0; i < pass.steps.size(); ++i) {
    const graph::Step& step = pass.steps[i];
    json& written = entry["steps"].emplace_back(json{{"function", name(step.function)}});
    if (step.input) written["input"] = encode_input(graph, *step.input);
    if (!step.constants.empty())
      file.tensors[step_tensor(plane, i)] = {{pass.channels}, step.constants};
  }
  return entry;
}

/// Counts the tensors that it takes in `used`.
graph::Pass decode_pass(const graph::Graph& graph, const json& entry, const Safetensors& file,
                        std::size_t& used) {
  const int plane = graph.output() + 1;
  const auto values = [&](const std::string& tensor, std::initializer_list<Index> shape) {
    ++used;
    return checked(file, tensor, shape).values;
  };
  graph::Pass pass{.operation = enumerator(entry.at("operation"), graph::Operation::log_softmax),
                   .channels = whole_number(entry.at("channels"))};
  pass.width = extent_of(entry.at("width"));
  pass.height = extent_of(entry.at("height"));
  pass.x = decode_window(entry.at("x"));
  pass.y = decode_window(entry.at("y"));
  pass.border = enumerator(entry.at("border"), graph::Border::reflect);
  pass.block = whole_number(entry.at("block"));
  for (const json& input : entry.at("inputs")) pass.inputs.push_back(decode_input(graph, input));
  if (pass.operation <= graph::Operation::depthwise) {
    pass.weights =
        values(pass_tensor(plane, "weight"), {pass.channels, pass.y.taps, pass.x.taps, -1});
    pass.biases = values(pass_tensor(plane, "bias"), {pass.channels});
  }
  for (const json& written : entry.at("steps")) {
    graph::Step step{
        enumerator(written.at("function"), graph::Function(graph::function_count - 1))};
    if (written.contains("input")) {
      step.input = decode_input(graph, written.at("input"));
    } else if (takes_operand(step.function)) {
      step.constants = values(step_tensor(plane, pass.steps.size()), {pass.channels});
    }
    pass.steps.push_back(std::move(step));
  }
  return pass;
}

}  // namespace

mlp::GraphModel decode_graph_model(const Safetensors& file) try {
  mlp::GraphModel model{graph::Graph(whole_number(json::parse(file.text("channels"))))};
  model.input = mlp::Layout(file.text("input_layout"));
  model.output = mlp::Layout(file.text("output_layout"));
  const json size = json::parse(file.text("size"));
  model.width = whole_number(size.at(0));
  model.height = whole_number(size.at(1));
  std::size_t used = 0;
  for (const json& entry : json::parse(file.text("passes")))
    model.graph.add(decode_pass(model.graph, entry, file, used));
  if (used != file.tensors.size()) {
    throw Error(
        fmt::format("the file has {} tensors, but its passes use {}", file.tensors.size(), used));
  }
  read_graph_model_labels(file.metadata, model);
  model.validate();
  return model;
} catch (const json::exception&) {
  throw Error("the description of the passes is damaged");
}

Safetensors encode_graph_model(const mlp::GraphModel& model) {
  model.validate();
  Safetensors file{.metadata = graph_model_labels(model)};
  set_json(file, "channels", model.inputs());
  file.metadata["input_layout"] = model.input.axes();
  file.metadata["output_layout"] = model.output.axes();
  set_json(file, "size", {model.width, model.height});
  json passes;
  for (int plane = 1; plane <= model.graph.output(); ++plane)
    passes.push_back(encode_pass(model.graph, plane, file));
  set_json(file, "passes", passes);
  return file;
}

std::map<std::string, std::string> graph_model_labels(const mlp::GraphModel& model) {
  Safetensors file;
  file.set_kind("mlp", graph_format_version);
  if (model.page) file.metadata["threshold"] = fmt::format("{}", model.page->threshold);
  encode_names(file, "inputs", model.names.inputs);
  encode_names(file, "outputs", model.names.outputs);
  encode_names(file, "classes", model.names.classes);
  return file.metadata;
}

void read_graph_model_labels(const std::map<std::string, std::string>& metadata,
                             mlp::GraphModel& model) {
  const Safetensors file{.metadata = metadata};
  if (file.metadata.contains("threshold")) model.page = {parsed<float>(file, "threshold")};
  model.names.inputs = decode_names(file, "inputs", model.inputs());
  model.names.outputs = decode_names(file, "outputs", model.outputs());
  model.names.classes = decode_names(file, "classes", model.outputs());
}

}  // namespace texelnet::io
