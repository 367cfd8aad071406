#pragma once

#include "io/model/model_file.h"

namespace texelnet::io {

/// Reads a network for tables or for images; docs/exchange.md lists the operators. `folder` is
/// where its external tensors lie.
AnyModel decode_onnx(std::string_view bytes, const Path& folder);

/// Gemm and activations, in opset 13, from "input" to "output".
std::string encode_onnx(const MlpModel& model);

/// The same for a graph, in the model's own layouts.
std::string encode_onnx(const mlp::GraphModel& model);

}  // namespace texelnet::io
