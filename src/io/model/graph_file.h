#pragma once

#include "io/model/safetensors.h"
#include "mlp/graph_model.h"

/// Version 3 of the `mlp` model file, which holds a graph of passes; docs/exchange.md describes it.
namespace texelnet::io {

mlp::GraphModel decode_graph_model(const Safetensors& file);
Safetensors encode_graph_model(const mlp::GraphModel& model);

}  // namespace texelnet::io
