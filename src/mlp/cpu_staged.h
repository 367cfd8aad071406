#pragma once

#include "mlp/backend.h"

namespace texelnet::mlp {

/// For models that are not plain.
std::unique_ptr<PageEngine> make_cpu_staged_engine(const ImageModel& model);

}  // namespace texelnet::mlp
