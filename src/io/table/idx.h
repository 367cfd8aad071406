#pragma once

#include "io/table/arrays.h"

namespace texelnet::io {

/// MNIST's format.
ArrayLayout idx_layout(std::string_view bytes);
bool looks_like_idx(std::string_view bytes);

}  // namespace texelnet::io
