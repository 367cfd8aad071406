#pragma once

#include <atomic>
#include <vector>

#include "core/matrix.h"
#include "cuda/runtime/device.h"

namespace texelnet::cuda {

/// Queues a copy, between any two kinds of memory.
template <class T>
void transfer(MatrixView<const T> from, MatrixView<T> to, cudaStream_t stream) {
  if (to.empty()) return;
  const std::size_t row_bytes = to.columns() * sizeof(T);
  if (from.stride() == from.columns() && to.stride() == to.columns()) {
    check(
        cudaMemcpyAsync(to.data(), from.data(), to.rows() * row_bytes, cudaMemcpyDefault, stream));
  } else {
    check(cudaMemcpy2DAsync(to.data(), to.stride() * sizeof(T), from.data(),
                            from.stride() * sizeof(T), row_bytes, to.rows(), cudaMemcpyDefault,
                            stream));
  }
}

inline std::atomic<Index> fetched_bytes = 0;

/// Copies results out, and waits. Nothing else takes data to the host, so the count is complete.
template <class T>
void fetch(MatrixView<const T> from, MatrixView<T> to, cudaStream_t stream) {
  transfer(from, to, stream);
  check(cudaStreamSynchronize(stream));
  if (!to.empty() && !is_on_device(to.data()))
    fetched_bytes += to.rows() * to.columns() * Index{sizeof(T)};
}

/// An array in device memory. Copies go through the device's stream. An upload returns once its
/// source may change, which is at once for pageable memory; a download waits.
template <class T>
class Buffer {
 public:
  explicit Buffer(const Device& device, Index count = 0)
      : pool_(&device.pool()), stream_(device.shared_stream()) {
    reserve(count);
  }
  Buffer(const Device& device, const std::vector<T>& values) : Buffer(device) { upload(values); }

  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;

  T* data() const { return static_cast<T*>(data_.get()); }
  Index capacity() const { return capacity_; }

  /// Grows to at least `count` elements; the contents are then unspecified.
  void reserve(Index count) {
    if (count <= capacity_) return;
    data_.reset();
    capacity_ = 0;
    data_ = pool_->allocate(count * Index{sizeof(T)}, stream_);
    capacity_ = count;
  }

  /// Sets every byte.
  void clear(int byte = 0) {
    check(cudaMemsetAsync(data(), byte, capacity_ * sizeof(T), stream_.get()));
  }

  void upload(const std::vector<T>& values) {
    upload(MatrixView<const T>(values.data(), 1, std::ssize(values), std::ssize(values)));
  }

  /// Stores the rows with no gaps.
  void upload(MatrixView<const T> rows) {
    reserve(rows.rows() * rows.columns());
    transfer(rows, {data(), rows.rows(), rows.columns(), rows.columns()}, stream_.get());
  }

  /// The rows with no gaps: where they are, if they lie so on the device already, and else here.
  const T* borrow_or_upload(MatrixView<const T> rows) {
    if (rows.stride() == rows.columns() && is_on_device(rows.data())) return rows.data();
    upload(rows);
    return data();
  }

  std::vector<T> download(Index count) const {
    std::vector<T> values(count);
    download({0, 0, count, 1}, count, {values.data(), 1, count, count});
    return values;
  }

  /// Fetches `part` of a matrix with `columns` columns.
  void download(const Rect& part, Index columns, MatrixView<T> to) const {
    fetch({data() + part.y * columns + part.x, part.height, part.width, columns}, to,
          stream_.get());
  }

 private:
  const MemoryPool* pool_;
  SharedStream stream_;
  std::shared_ptr<void> data_;
  Index capacity_ = 0;
};

}  // namespace texelnet::cuda
