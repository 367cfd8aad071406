#pragma once

#include <variant>

#include "core/matrix.h"

namespace texelnet::data {

/// Compressed sparse rows. A cell that is not listed is zero.
struct SparseMatrix {
  Index width = 0;
  std::vector<Index> starts{0};       ///< of each row in the two lists below, and then their end
  std::vector<std::int32_t> indices;  ///< rising within a row
  std::vector<float> values;

  Index rows() const { return std::ssize(starts) - 1; }
  Index columns() const { return width; }
};

using AnyMatrix = std::variant<Matrix<float>, SparseMatrix>;

/// A view of dense or sparse rows. In dense rows, NaN marks a missing cell.
class Rows {
 public:
  Rows() = default;
  Rows(MatrixView<const float> dense) : dense_(dense) {}
  Rows(const Matrix<float>& dense) : dense_(dense) {}
  Rows(const SparseMatrix& sparse) : sparse_(&sparse) {}
  Rows(const AnyMatrix& any) : Rows(std::visit([](const auto& held) { return Rows(held); }, any)) {}

  Index rows() const { return sparse_ != nullptr ? sparse_->rows() : dense_.rows(); }
  Index columns() const { return sparse_ != nullptr ? sparse_->columns() : dense_.columns(); }

  /// Null for dense rows.
  const SparseMatrix* sparse() const { return sparse_; }
  /// Empty for sparse rows.
  MatrixView<const float> dense() const { return dense_; }

  /// Writes a row out in full, and zeros after it.
  void read(Index row, std::span<float> to) const {
    std::fill(to.begin() + dense_.columns(), to.end(), 0.0F);
    if (sparse_ == nullptr) {
      std::ranges::copy(dense_.row(row), to.begin());
      return;
    }
    for (Index i = sparse_->starts[row]; i < sparse_->starts[row + 1]; ++i) {
      to[sparse_->indices[i]] = sparse_->values[i];
    }
  }

  /// Rows `pick(0)` to `pick(count - 1)`, with zeros up to `width` if that is larger.
  template <class Pick>
  Matrix<float> gather(Index count, Pick pick, Index width = 0) const {
    Matrix<float> picked(count, std::max(width, columns()));
    for (Index i = 0; i < count; ++i) read(pick(i), picked.row(i));
    return picked;
  }

  Matrix<float> to_dense() const {
    return gather(rows(), [](Index row) { return row; });
  }

 private:
  MatrixView<const float> dense_;
  const SparseMatrix* sparse_ = nullptr;
};

}  // namespace texelnet::data
