#pragma once

#include <string>

#include "io/table/arrays.h"

namespace texelnet::io {

/// Reads NumPy's format, with any plain number type.
data::Table decode_npy(std::string bytes);
ArrayLayout npy_layout(std::string_view bytes);
bool looks_like_npy(std::string_view bytes);

std::string encode_npy(const Matrix<float>& values);

}  // namespace texelnet::io
