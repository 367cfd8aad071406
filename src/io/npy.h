#pragma once

#include <string>

#include "core/matrix.h"

namespace texelnet::io {

/// Reads NumPy's format, with any plain number type. The first axis gives the rows, and the others
/// are flattened.
Matrix<float> decode_npy(std::string bytes);

std::string encode_npy(const Matrix<float>& values);

}  // namespace texelnet::io
