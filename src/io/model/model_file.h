#pragma once

#include <map>
#include <optional>

#include "io/file/files.h"
#include "mlp/image_model.h"

namespace texelnet::io {

/// What a network's inputs and outputs stand for. Any list may be empty.
struct Names {
  std::vector<std::string> inputs;   ///< the columns that it was trained on
  std::vector<std::string> outputs;  ///< the columns that it predicts
  std::vector<std::string> classes;  ///< for a classifier, one for each output
  bool operator==(const Names&) const = default;
};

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

constexpr int mlp_format_version = 2;

MlpModel decode_model(std::string_view bytes);
std::string encode_model(const MlpModel& model);

/// All that a file says about a model beside its weights.
std::map<std::string, std::string> model_metadata(const MlpModel& model);

bool is_bundled_model(const Path& name);

/// Takes the name of a bundled model, or a path.
MlpModel read_model(const Path& name);

/// The same, but the model must have taps.
mlp::ImageModel read_image_model(const Path& name);

void write_model(const Path& path, const MlpModel& model);

}  // namespace texelnet::io
