#pragma once

#include "io/model/safetensors.h"
#include "mlp/network.h"

namespace texelnet::io {

/// Reads the state of a PyTorch nn.Sequential of Linear layers. Such a file does not say what lay
/// between them, so `activations` must, with one for each layer.
mlp::Network decode_sequential(const Safetensors& file,
                               const std::vector<mlp::Activation>& activations);

}  // namespace texelnet::io
