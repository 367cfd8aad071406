#pragma once

#include "support/networks.h"

namespace texelnet::test {

/// The back end of path `P`. For cuda, also one without Hopper's kernel, and one that streams its
/// rows through in small chunks.
template <class P>
std::vector<std::unique_ptr<som::Backend>> som_backends(Index chunk_rows = 77) {
  const std::string& name = P::request().name;
  std::vector<std::unique_ptr<som::Backend>> all;
  all.push_back(backends::open_som(name));
  if (name == "cuda") {
    all.push_back(backends::open_som(name, {}, {.hopper = false}));
    all.push_back(backends::open_som(name, {}, {.chunk_rows = chunk_rows, .resident_chunks = 2}));
  }
  return all;
}

inline Matrix<float> matrix_of(std::initializer_list<std::initializer_list<float>> rows) {
  Matrix<float> values(std::ssize(rows), std::ssize(*rows.begin()));
  Index y = 0;
  for (const auto& row : rows) std::ranges::copy(row, values.row(y++).begin());
  return values;
}

/// Calls `change(value, row, column)` for each cell.
template <class Change>
Matrix<float> changed(Matrix<float> values, Change change) {
  for (Index y = 0; y < values.rows(); ++y) {
    for (Index x = 0; x < values.columns(); ++x) values(y, x) = change(values(y, x), y, x);
  }
  return values;
}

/// Every seventh cell is missing, and all of row 3.
inline Matrix<float> with_holes(Matrix<float> values) {
  return changed(std::move(values), [](float value, Index y, Index x) {
    return y == 3 || (5 * y + x) % 7 == 0 ? NAN : value;
  });
}

/// Keeps the cells above `threshold`.
inline data::SparseMatrix sparse_of(const Matrix<float>& values, float threshold) {
  data::SparseMatrix sparse{values.columns()};
  for (Index y = 0; y < values.rows(); ++y) {
    for (int x = 0; x < values.columns(); ++x) {
      if (values(y, x) <= threshold) continue;
      sparse.indices.push_back(x);
      sparse.values.push_back(values(y, x));
    }
    sparse.starts.push_back(std::ssize(sparse.values));
  }
  return sparse;
}

}  // namespace texelnet::test
