#include "arrays.h"

#include "som/map.h"

namespace texelnet::python {
namespace {

template <class T>
std::vector<T> list_of(nb::handle array) {
  const auto values =
      nb::cast<nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>>(array);
  return {values.data(), values.data() + values.size()};
}

}  // namespace

int gpu_of(nb::handle array) {
  const nb::object device = array.attr("__dlpack_device__")();
  return nb::cast<int>(device[0]) == nb::device::cpu::value ? -1 : nb::cast<int>(device[1]);
}

nb::object exported(nb::handle array, void* stream) {
  if (gpu_of(array) < 0) return nb::borrow(array);
  return array.attr("__dlpack__")(
      nb::arg("stream") = stream != nullptr ? reinterpret_cast<std::intptr_t>(stream) : -1);
}

Table::Table(nb::handle array) {
  if (nb::hasattr(array, "indptr")) {
    sparse_ = {nb::cast<Index>(array.attr("shape")[1]), list_of<Index>(array.attr("indptr")),
               list_of<std::int32_t>(array.attr("indices")), list_of<float>(array.attr("data"))};
    return;
  }
  if (const int gpu = gpu_of(array); gpu >= 0) {
    backend_ = without_gil([&] { return backends::open_som("cuda", {}, {}, gpu); });
    lies_on_gpu_ = true;
  }
  dense_ = borrow<const float>(array, backend_ ? backend_->stream() : nullptr);
}

void Table::move_to_device(const std::string& name,
                           const std::function<backends::Job(const data::Rows&)>& job) {
  if (lies_on_gpu_ || !dense_.is_valid()) return;
  rows_ = backend(name, job(view_of(dense_))).upload(view_of(dense_));
}

data::RowSet& Table::rows(bool complete) {
  if (lies_on_gpu_) {
    rows_ = backend_->borrow(view_of(dense_));
  } else if (!rows_) {
    rows_ =
        std::make_unique<data::HostRows>(dense_.is_valid() ? data::Rows(view_of(dense_)) : sparse_);
  }
  rows_->require_usable(complete);
  return *rows_;
}

som::Backend& Table::backend(const std::string& name, const backends::Job& job) {
  if (!backend_) backend_ = backends::open_som(name, job);
  return *backend_;
}

std::vector<som::Match> Table::search(const data::Preparation& preparation,
                                      const Matrix<float>& units, bool complete,
                                      const std::string& backend_name, const Progress& progress) {
  move_to_device(backend_name, [&](const data::Rows& given) {
    return backends::Job::search(given, units.rows());
  });
  data::RowSet& set = rows(complete);
  if (set.width() != preparation.columns) throw Error("the rows do not fit the model");
  set.apply(preparation);
  som::Backend& chosen = backend(backend_name, backends::Job::search(set.own(), units.rows()));
  const MatrixView<const float> dense = set.own().dense();
  if (!backends::capabilities(chosen.name()).on_host || dense.empty())
    return chosen.search_own(set, units, som::euclidean);

  const Index piece = std::max<Index>((Index{1} << 33) * cpu_threads() / units.size(), 1024);
  std::vector<som::Match> matches;
  for (Index first = 0; first < dense.rows(); first += piece) {
    const data::Rows some = dense.row_range(first, std::min(piece, dense.rows() - first));
    std::ranges::copy(chosen.search(some, units, som::euclidean), std::back_inserter(matches));
    progress(std::ssize(matches), dense.rows());
  }
  return matches;
}

}  // namespace texelnet::python
