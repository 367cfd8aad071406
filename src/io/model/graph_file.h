#pragma once

#include "io/model/safetensors.h"
#include "mlp/graph_model.h"

/// Version 3 of the `mlp` model file, which holds a graph of passes; docs/exchange.md describes it.
namespace texelnet::io {

mlp::GraphModel decode_graph_model(const Safetensors& file);
Safetensors encode_graph_model(const mlp::GraphModel& model);

/// The model's names and its page section, as metadata for this file or for an ONNX file.
std::map<std::string, std::string> graph_model_labels(const mlp::GraphModel& model);
void read_graph_model_labels(const std::map<std::string, std::string>& metadata,
                             mlp::GraphModel& model);

}  // namespace texelnet::io
