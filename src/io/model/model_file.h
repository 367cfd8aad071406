#pragma once

#include <map>
#include <optional>
#include <variant>

#include "io/file/files.h"
#include "mlp/graph_model.h"
#include "mlp/image_model.h"

namespace texelnet::io {

using mlp::Names;

/// The contents of an MLP's file; docs/files.md describes it.
struct MlpModel {
  explicit MlpModel(mlp::Network layers, Names labels = {})
      : network(std::move(layers)), names(std::move(labels)) {}
  explicit MlpModel(const mlp::ImageModel& model) : network(model.network()), image(model) {}

  mlp::Network network;
  Names names;
  std::optional<mlp::ImageModel> image;  ///< the same network, with its taps
  bool operator==(const MlpModel&) const = default;
};

/// Layers where they can hold a network, and a graph of passes otherwise.
using AnyModel = std::variant<MlpModel, mlp::GraphModel>;

constexpr int mlp_format_version = 3;

AnyModel decode_any_model(std::string_view bytes);
std::string encode_model(const mlp::GraphModel& model);

/// Throws if the file holds a graph.
MlpModel decode_model(std::string_view bytes);
std::string encode_model(const MlpModel& model);

/// All that a file says about a model beside its weights.
std::map<std::string, std::string> model_metadata(const MlpModel& model);

bool is_bundled_model(const Path& name);

/// Takes the name of a bundled model, or a path.
AnyModel read_any_model(const Path& name);

/// The same, but it throws if the file holds a graph.
MlpModel read_model(const Path& name);

/// The same, but the model must have taps.
mlp::ImageModel read_image_model(const Path& name);

void write_model(const Path& path, const MlpModel& model);
void write_model(const Path& path, const mlp::GraphModel& model);

/// Throws if the model is a graph.
MlpModel layers_of(AnyModel model);

}  // namespace texelnet::io
