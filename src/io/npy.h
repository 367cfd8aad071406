#pragma once

#include <string>

#include "io/table.h"

namespace texelnet::io {

/// Reads NumPy's format, with any plain number type. The first axis gives the rows, and the others
/// are flattened.
Table decode_npy(std::string bytes);
bool looks_like_npy(std::string_view bytes);

std::string encode_npy(const Matrix<float>& values);

}  // namespace texelnet::io
