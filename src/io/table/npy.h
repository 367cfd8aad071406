#pragma once

#include <string>

#include "io/table/arrays.h"

namespace texelnet::io {

/// Reads NumPy's format, with any plain number type.
data::Table decode_npy(std::string bytes);
ArrayLayout npy_layout(std::string_view bytes);
bool looks_like_npy(std::string_view bytes);

std::string encode_npy(const Matrix<float>& values);

/// An array with any number of axes, of which the last runs fastest.
struct NpyArray {
  std::vector<Index> shape;
  std::vector<float> values;
};

/// The file may be gzipped, and in Fortran's order.
NpyArray read_npy(const Path& path);
void write_npy(const Path& path, const NpyArray& array);

}  // namespace texelnet::io
