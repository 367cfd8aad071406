#pragma once

#include <nanobind/ndarray.h>

#include "backends/backends.h"
#include "call.h"
#include "data/preparation.h"

/// Arrays in and out. The package has given them the right type, and rows with no gaps.
namespace texelnet::python {

template <class T>
using HostArray = nb::ndarray<const T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// On the host or on a GPU.
template <class T>
using Array = nb::ndarray<T, nb::ndim<2>, nb::c_contig>;

template <class Any>
auto view_of(const Any& array) {
  const auto columns = Index(array.shape(1));
  return MatrixView(array.data(), Index(array.shape(0)), columns, columns);
}

template <class T>
Matrix<T> copy_of(MatrixView<const T> view) {
  Matrix<T> copied(view.rows(), view.columns());
  copy<T>(view, copied);
  return copied;
}

/// The number of the GPU that holds `array`; -1 for a NumPy array.
int gpu_of(nb::handle array);

/// An array on a GPU passes through DLPack, whose producer makes `stream` wait for the caller's.
/// Null is for an array that an earlier wait covers.
nb::object exported(nb::handle array, void* stream);

template <class T>
Array<T> borrow(nb::handle array, void* stream) {
  return nb::cast<Array<T>>(exported(array, stream), false);
}

/// NumPy takes the memory over.
template <class Owner, class T>
nb::object hand_over(Owner owner, std::span<T> values, std::initializer_list<std::size_t> shape) {
  const nb::capsule keeper(new Owner(std::move(owner)),
                           [](void* kept) noexcept { delete static_cast<Owner*>(kept); });
  return nb::ndarray<nb::numpy, T>(values.data(), shape, keeper).cast();
}

template <class T>
nb::object to_numpy(Matrix<T> matrix) {
  const MatrixView<T> view = matrix;
  return hand_over(std::move(matrix), std::span(view.data(), view.rows() * view.columns()),
                   {std::size_t(view.rows()), std::size_t(view.columns())});
}

template <class T>
nb::object to_numpy(std::vector<T> list) {
  const std::span values = list;
  return hand_over(std::move(list), values, {values.size()});
}

/// A caller's rows for one call: a NumPy array, a SciPy matrix in CSR form, or an array on a GPU.
/// Make it and end it with the GIL, and use it without.
class Table {
 public:
  explicit Table(nb::handle array);

  /// It throws for cells that cannot be used; see `RowSet::require_usable`.
  data::RowSet& rows(bool complete);

  /// Call it before `rows`. If the back end for this job has a GPU with room, the rows go there.
  void move_to_device(const std::string& name,
                      const std::function<backends::Job(const data::Rows&)>& job);

  /// Null unless the rows lie on a GPU.
  data::GpuRows* on_gpu() const { return dynamic_cast<data::GpuRows*>(rows_.get()); }

  /// That of the rows' GPU, or else the one that is named.
  som::Backend& backend(const std::string& name, const backends::Job& job);

  /// Prepares the rows, and finds their units.
  std::vector<som::Match> search(const data::Preparation& preparation, const Matrix<float>& units,
                                 bool complete, const std::string& backend_name,
                                 const Progress& progress);

 private:
  backends::CudaContextGuard visit_;
  Array<const float> dense_;
  data::SparseMatrix sparse_;
  bool lies_on_gpu_ = false;
  std::unique_ptr<som::Backend> backend_;
  std::unique_ptr<data::RowSet> rows_;
};

}  // namespace texelnet::python
