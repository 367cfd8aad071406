#include "io/model/model_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/strings.h"
#include "io/file/bundled.h"
#include "io/model/graph_file.h"
#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

using nlohmann::json;

// In the order of `mlp::Operation`.
constexpr std::array<std::string_view, 8> operation_names{
    "grey", "contrast", "mean", "least", "greatest", "sum", "quotient", "network"};

/// A network's keys and tensors start with this if it is a stage, and with nothing if it is the
/// last.
std::string stage_prefix(std::size_t stage) { return fmt::format("stage{}.", stage); }

/// The names that nn.Sequential(Linear, activation, Linear, ...) gives its tensors.
std::string tensor_name(std::string_view prefix, std::size_t layer, std::string_view part) {
  return fmt::format("{}{}.{}", prefix, 2 * layer, part);
}

mlp::Network decode_network(const Safetensors& file, const std::string& prefix) {
  std::vector<mlp::Layer> layers;
  for (const mlp::Activation activation :
       mlp::parse_activations(file.text(prefix + "activations"))) {
    const std::string name = tensor_name(prefix, layers.size(), "weight");
    const Tensor& weights = file.tensor(name);
    if (weights.shape.size() != 2) throw Error(fmt::format("the tensor {} is no matrix", name));
    layers.push_back({weights.to_matrix(),
                      file.tensor(tensor_name(prefix, layers.size(), "bias")).values, activation});
  }
  return mlp::Network(std::move(layers));
}

void encode_network(Safetensors& file, const std::string& prefix, const mlp::Network& network) {
  for (std::size_t i = 0; i < network.layers().size(); ++i) {
    const mlp::Layer& layer = network.layers()[i];
    const std::span weights = layer.weights.values();
    file.tensors[tensor_name(prefix, i, "weight")] = {{layer.units(), layer.inputs()},
                                                      {weights.begin(), weights.end()}};
    file.tensors[tensor_name(prefix, i, "bias")] = {{layer.units()}, layer.biases};
  }
}

std::vector<mlp::Tap> decode_taps(const Safetensors& file, const std::string& prefix) {
  std::vector<mlp::Tap> taps;
  for (const auto& [plane, x, y] : parsed<std::vector<std::array<int, 3>>>(file, prefix + "taps")) {
    taps.push_back({plane, x, y});
  }
  return taps;
}

void encode_taps(Safetensors& file, const std::string& prefix, const std::vector<mlp::Tap>& taps) {
  json list;
  for (const mlp::Tap& tap : taps) list.push_back({tap.plane, tap.x, tap.y});
  set_json(file, prefix + "taps", list);
}

/// A name alone, or [name, level, [a, b, c], radius, weight].
mlp::Plane decode_plane(const json& entry) try {
  const auto name = (entry.is_array() ? entry.at(0) : entry).get<std::string>();
  const Index number = std::ranges::find(operation_names, name) - operation_names.begin();
  if (number == std::ssize(operation_names)) throw Error("unknown preprocessing " + excerpt(name));
  if (name == "grey") return {};
  return {mlp::Operation(number), entry.at(1), entry.at(2), entry.at(3), entry.at(4)};
} catch (const json::exception&) {
  throw Error("the metadata's \"preprocessing\" is damaged");
}

json encode_plane(const mlp::Plane& plane) {
  const std::string_view name = operation_names.at(std::size_t(plane.operation));
  if (name == "grey") return name;
  return {name, plane.level, plane.of, plane.radius, plane.weight};
}

mlp::ImageModel decode_image_model(const Safetensors& file, mlp::Network network) {
  mlp::Preprocessing preprocessing;
  preprocessing.planes.clear();
  for (const json& entry : parsed<std::vector<json>>(file, "preprocessing")) {
    preprocessing.planes.push_back(decode_plane(entry));
  }
  for (std::string prefix;
       file.metadata.contains((prefix = stage_prefix(preprocessing.stages.size())) + "taps");) {
    const mlp::Network own = decode_network(file, prefix);
    preprocessing.stages.push_back({decode_taps(file, prefix), own});
  }
  if (file.metadata.contains("pictures")) preprocessing.pictures = parsed<int>(file, "pictures");
  return {std::move(preprocessing), decode_taps(file, ""), std::move(network),
          parsed<float>(file, "threshold")};
}

std::span<const mlp::Stage> stages_of(const MlpModel& model) {
  if (!model.image) return {};
  return model.image->preprocessing().stages;
}

MlpModel decode_layers(const Safetensors& file) {
  const mlp::Network network = decode_network(file, "");
  std::size_t layers = 0;
  for (const auto& [key, value] : file.metadata) {
    if (key == "activations" || (key.starts_with("stage") && key.ends_with(".activations"))) {
      layers += mlp::parse_activations(value).size();
    }
  }
  if (file.tensors.size() != 2 * layers) {
    throw Error(fmt::format("the file has {} tensors, but activations for {} layers",
                            file.tensors.size(), layers));
  }
  if (file.metadata.contains("taps")) return MlpModel(decode_image_model(file, network));
  MlpModel model(network);
  model.names.inputs = decode_names(file, "inputs", network.inputs());
  model.names.outputs = decode_names(file, "outputs", network.outputs());
  model.names.classes = decode_names(file, "classes", network.outputs());
  return model;
}

}  // namespace

MlpModel layers_of(AnyModel model) {
  if (auto* layers = std::get_if<MlpModel>(&model)) return std::move(*layers);
  throw Error("the model is a graph of passes, and only plain layers will do here");
}

AnyModel decode_any_model(std::string_view bytes) {
  const Safetensors file = decode_safetensors(bytes);
  file.require_kind("mlp", mlp_format_version);
  if (file.metadata.contains("passes")) return decode_graph_model(file);
  return decode_layers(file);
}

MlpModel decode_model(std::string_view bytes) { return layers_of(decode_any_model(bytes)); }

std::map<std::string, std::string> model_metadata(const MlpModel& model) {
  Safetensors file;
  // What needs nothing of version 2 stays open to earlier releases.
  file.set_kind("mlp", model.image && !model.image->is_plain() ? 2 : 1);
  file.metadata["activations"] = model.network.activations();
  encode_names(file, "inputs", model.names.inputs);
  encode_names(file, "outputs", model.names.outputs);
  encode_names(file, "classes", model.names.classes);
  if (model.image) {
    const mlp::Preprocessing& preprocessing = model.image->preprocessing();
    encode_taps(file, "", model.image->taps());
    json planes;
    for (const mlp::Plane& plane : preprocessing.planes) planes.push_back(encode_plane(plane));
    set_json(file, "preprocessing", planes);
    for (std::size_t i = 0; i < preprocessing.stages.size(); ++i) {
      encode_taps(file, stage_prefix(i), preprocessing.stages[i].taps);
      file.metadata[stage_prefix(i) + "activations"] =
          preprocessing.stages[i].network.activations();
    }
    if (preprocessing.pictures >= 0) set_json(file, "pictures", preprocessing.pictures);
    file.metadata["threshold"] = fmt::format("{}", model.image->threshold());
  }
  return file.metadata;
}

std::string encode_model(const MlpModel& model) {
  Safetensors file{.metadata = model_metadata(model)};
  encode_network(file, "", model.network);
  for (std::size_t i = 0; const mlp::Stage& stage : stages_of(model)) {
    encode_network(file, stage_prefix(i++), stage.network);
  }
  return encode_safetensors(file);
}

std::string encode_model(const mlp::GraphModel& model) {
  return encode_safetensors(encode_graph_model(model));
}

bool is_bundled_model(const Path& name) { return !bundled_model(name.native()).empty(); }

AnyModel read_any_model(const Path& name) {
  return with_file_context(name, [&] {
    return is_bundled_model(name) ? decode_any_model(bundled_model(name.native()))
                                  : decode_any_model(read_file(name));
  });
}

MlpModel read_model(const Path& name) {
  return with_file_context(name, [&] { return layers_of(read_any_model(name)); });
}

mlp::ImageModel read_image_model(const Path& name) {
  MlpModel model = read_model(name);
  if (!model.image) throw FileError(name, "the model has no taps: it is for tables, not pages");
  return *std::move(model.image);
}

void write_model(const Path& path, const MlpModel& model) { write_file(path, encode_model(model)); }

void write_model(const Path& path, const mlp::GraphModel& model) {
  write_file(path, encode_model(model));
}

}  // namespace texelnet::io
