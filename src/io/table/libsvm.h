#pragma once

#include <string>

#include "data/rows.h"

namespace texelnet::io {

struct Libsvm {
  data::SparseMatrix rows;
  std::vector<std::string> labels;  ///< empty if no row has one
  bool from_zero = false;
};

/// Whether the first rows are pairs such as 3:0.5, each after an optional label.
bool looks_like_libsvm(std::string_view text);

/// Indices count from 1, unless `from_zero` is set or index 0 occurs.
Libsvm decode_libsvm(std::string_view text, bool from_zero);

}  // namespace texelnet::io
