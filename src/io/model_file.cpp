#include "io/model_file.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/strings.h"
#include "io/bundled.h"
#include "io/metadata.h"

namespace texelnet::io {
namespace {

using nlohmann::json;

/// The names that nn.Sequential(Linear, activation, Linear, ...) gives its tensors.
std::string tensor_name(std::size_t layer, std::string_view part) {
  return fmt::format("{}.{}", 2 * layer, part);
}

mlp::Network decode_network(const Safetensors& file) {
  std::vector<mlp::Layer> layers;
  for (const mlp::Activation activation : mlp::parse_activations(file.text("activations"))) {
    const std::string name = tensor_name(layers.size(), "weight");
    const Tensor& weights = file.tensor(name);
    if (weights.shape.size() != 2) throw Error(fmt::format("the tensor {} is no matrix", name));
    layers.push_back(
        {weights.to_matrix(), file.tensor(tensor_name(layers.size(), "bias")).values, activation});
  }
  if (file.tensors.size() != 2 * layers.size()) {
    throw Error(fmt::format("the file has {} tensors, but activations for {} layers",
                            file.tensors.size(), layers.size()));
  }
  return mlp::Network(std::move(layers));
}

mlp::ImageModel decode_image_model(const Safetensors& file, mlp::Network network) {
  std::vector<mlp::Plane> planes;
  for (const std::string& plane : parsed<std::vector<std::string>>(file, "preprocessing")) {
    if (plane != "grey") throw Error("unknown preprocessing " + excerpt(plane));
    planes.push_back(mlp::Plane::grey);
  }
  std::vector<mlp::Tap> taps;
  for (const auto& [plane, x, y] : parsed<std::vector<std::array<int, 3>>>(file, "taps")) {
    taps.push_back({plane, x, y});
  }
  return {std::move(planes), std::move(taps), std::move(network), parsed<float>(file, "threshold")};
}

}  // namespace

MlpModel decode_model(std::string_view bytes) {
  const Safetensors file = decode_safetensors(bytes);
  file.require_kind("mlp", mlp_format_version);
  const mlp::Network network = decode_network(file);
  if (file.metadata.contains("taps")) return MlpModel(decode_image_model(file, network));
  return MlpModel(network, {decode_names(file, "inputs", network.inputs()),
                            decode_names(file, "outputs", network.outputs()),
                            decode_names(file, "classes", network.outputs())});
}

std::map<std::string, std::string> model_metadata(const MlpModel& model) {
  Safetensors file;
  file.set_kind("mlp", mlp_format_version);
  file.metadata["activations"] = model.network.activations();
  encode_names(file, "inputs", model.names.inputs);
  encode_names(file, "outputs", model.names.outputs);
  encode_names(file, "classes", model.names.classes);
  if (model.image) {
    json taps;
    for (const mlp::Tap& tap : model.image->taps()) taps.push_back({tap.plane, tap.x, tap.y});
    file.metadata["taps"] = taps.dump();
    encode_names(file, "preprocessing",
                 std::vector<std::string>(model.image->planes().size(), "grey"));
    file.metadata["threshold"] = fmt::format("{}", model.image->threshold());
  }
  return file.metadata;
}

std::string encode_model(const MlpModel& model) {
  Safetensors file{.metadata = model_metadata(model)};
  for (std::size_t i = 0; i < model.network.layers().size(); ++i) {
    const mlp::Layer& layer = model.network.layers()[i];
    const std::span weights = layer.weights.values();
    file.tensors[tensor_name(i, "weight")] = {{layer.units(), layer.inputs()},
                                              {weights.begin(), weights.end()}};
    file.tensors[tensor_name(i, "bias")] = {{layer.units()}, layer.biases};
  }
  return encode_safetensors(file);
}

bool is_bundled_model(const Path& name) { return name == "paper"; }

MlpModel read_model(const Path& name) {
  return blaming(name, [&] {
    return is_bundled_model(name) ? decode_model(bundled_paper_model())
                                  : decode_model(read_file(name));
  });
}

mlp::ImageModel read_image_model(const Path& name) {
  MlpModel model = read_model(name);
  if (!model.image) throw FileError(name, "the model has no taps: it is for tables, not pages");
  return *std::move(model.image);
}

void write_model(const Path& path, const MlpModel& model) { write_file(path, encode_model(model)); }

}  // namespace texelnet::io
