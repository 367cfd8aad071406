#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <type_traits>
#include <vector>

#include "core/huge_pages.h"

namespace texelnet {

struct Rect {
  Index x = 0, y = 0, width = 0, height = 0;
};

/// Rows of someone else's memory, `stride` elements apart.
template <class T>
class MatrixView {
 public:
  MatrixView() = default;
  MatrixView(T* data, Index rows, Index columns, Index stride)
      : data_(data), rows_(rows), columns_(columns), stride_(stride) {}

  /// From a view that can write to one that only reads.
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
  MatrixView(MatrixView<U> other)
      : MatrixView(other.data(), other.rows(), other.columns(), other.stride()) {}

  T* data() const { return data_; }
  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index stride() const { return stride_; }
  bool empty() const { return rows_ == 0 || columns_ == 0; }

  T& operator()(Index row, Index column) const { return data_[row * stride_ + column]; }
  std::span<T> row(Index row) const { return {data_ + row * stride_, std::size_t(columns_)}; }

  /// The nearest element to a position that may lie outside.
  T& clamped(Index row, Index column) const {
    return (*this)(std::clamp<Index>(row, 0, rows_ - 1),
                   std::clamp<Index>(column, 0, columns_ - 1));
  }

  /// A part of this view; of an empty view, an empty one.
  MatrixView block(const Rect& part) const {
    if (empty()) return {};
    return {data_ + part.y * stride_ + part.x, part.height, part.width, stride_};
  }
  MatrixView row_range(Index first, Index count) const {
    return block({0, first, columns_, count});
  }

 private:
  T* data_ = nullptr;
  Index rows_ = 0, columns_ = 0, stride_ = 0;
};

/// A dense row-major matrix: a table, a layer's weights, or one plane of an image.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index columns, T value = {}) : rows_(rows), columns_(columns) {
    reserve_in_huge_pages(values_, rows * columns);
    if constexpr (sizeof(T) == 3) {  // Copying rows of pixels is five times as fast as filling.
      const std::vector<T> row(columns, value);
      for (Index y = 0; y < rows; ++y) values_.insert(values_.end(), row.begin(), row.end());
    } else {
      values_.assign(rows * columns, value);
    }
  }

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index size() const { return rows_ * columns_; }
  bool empty() const { return values_.empty(); }

  std::span<T> values() { return values_; }
  std::span<const T> values() const { return values_; }
  MatrixView<T> view() { return {values_.data(), rows_, columns_, columns_}; }
  MatrixView<const T> view() const { return {values_.data(), rows_, columns_, columns_}; }
  operator MatrixView<T>() { return view(); }
  operator MatrixView<const T>() const { return view(); }

  T& operator()(Index row, Index column) { return values_[row * columns_ + column]; }
  const T& operator()(Index row, Index column) const { return values_[row * columns_ + column]; }
  std::span<T> row(Index row) { return view().row(row); }
  std::span<const T> row(Index row) const { return view().row(row); }

  /// Keeps the memory where it can; the values are then unspecified.
  void reshape(Index rows, Index columns) {
    values_.resize(rows * columns);
    rows_ = rows;
    columns_ = columns;
  }

  /// Drops the rows after these.
  void keep_rows(Index rows) { reshape(rows, columns_); }

  bool operator==(const Matrix&) const = default;

 private:
  Index rows_ = 0, columns_ = 0;
  std::vector<T> values_;
};

template <class T>
void copy(std::type_identity_t<MatrixView<const T>> from, MatrixView<T> to) {
  for (Index row = 0; row < to.rows(); ++row) std::ranges::copy(from.row(row), to.row(row).begin());
}

/// The transpose, with zeros up to `rows` × `columns` if those are larger.
template <class T>
Matrix<std::remove_const_t<T>> transposed(MatrixView<T> from, Index rows = 0, Index columns = 0) {
  Matrix<std::remove_const_t<T>> to(std::max(rows, from.columns()), std::max(columns, from.rows()));
  constexpr Index strip = 16;  // rows that are read together, for the cache
  for (Index top = 0; top < from.rows(); top += strip) {
    for (Index x = 0; x < from.columns(); ++x) {
      for (Index y = top; y < std::min(top + strip, from.rows()); ++y) to(x, y) = from(y, x);
    }
  }
  return to;
}

/// Eight-bit grey: 0 is black.
using GreyImage = Matrix<std::uint8_t>;
using GreyView = MatrixView<const std::uint8_t>;

using Rgb = std::array<std::uint8_t, 3>;
using ColourImage = Matrix<Rgb>;

}  // namespace texelnet
