#pragma once

#include "io/model/model_file.h"

namespace texelnet::io {

/// Reads a model of ours, an ONNX file, or a PyTorch nn.Sequential saved as safetensors. Only the
/// last takes `activations`, a list such as "relu,identity".
AnyModel import_any_model(const Path& path, std::string_view activations = "");

/// The same, but it throws if the network is a graph.
MlpModel import_model(const Path& path, std::string_view activations = "");

}  // namespace texelnet::io
