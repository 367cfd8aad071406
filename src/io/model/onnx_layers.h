#pragma once

#include "io/model/onnx_variables.h"
#include "mlp/network.h"

namespace texelnet::io {

/// The passes that lead to `plane` as plain layers, which have faster kernels and can be trained.
/// Gives nothing unless they are one chain of products, scalings and the layers' activations.
std::optional<mlp::Network> as_layers(const PassWriter& passes, int plane);

}  // namespace texelnet::io
