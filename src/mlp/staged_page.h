#pragma once

#include "mlp/backend.h"

namespace texelnet::mlp {

/// Runs a model with preprocessing or stages, as files of version 2 hold, on any back end. The host
/// makes the planes and gathers each pixel's inputs, and `rows` runs the model's last network.
std::unique_ptr<PageEngine> make_staged_page(const ImageModel& model,
                                             std::unique_ptr<RowEngine> rows);

}  // namespace texelnet::mlp
