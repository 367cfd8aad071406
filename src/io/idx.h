#pragma once

#include "io/table.h"

namespace texelnet::io {

/// MNIST's format. The first axis gives the rows, and the others are flattened.
Table decode_idx(std::string bytes);
bool looks_like_idx(std::string_view bytes);

}  // namespace texelnet::io
