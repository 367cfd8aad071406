#pragma once

#include <span>

#include "core/matrix.h"
#include "cuda/runtime/device.h"

/// Large copies between the host and a GPU. The driver passes ordinary memory through a buffer of
/// its own with one thread, at a tenth of the bus's speed. These use several threads and a ring of
/// pinned buffers, so that the host works on one piece while another travels.
namespace texelnet::cuda {

/// Writes or reads the `count` items from `first`, at `piece`. Several threads call it at once.
using VisitPiece = std::function<void(Index first, Index count, void* piece)>;

/// Returns once `write` has seen every item.
void upload_in_pieces(const Device& device, void* to, Index items, Index item_bytes,
                      const VisitPiece& write);

/// Waits for the stream, and returns once `read` has seen every item.
void download_in_pieces(const Device& device, const void* from, Index items, Index item_bytes,
                        const VisitPiece& read);

/// The same for an array that is copied as it is.
template <class T>
void download_in_pieces(const Device& device, const T* from, std::span<T> to) {
  download_in_pieces(device, from, std::ssize(to), sizeof(T),
                     [&](Index first, Index count, void* piece) {
                       std::copy_n(static_cast<const T*>(piece), count, &to[first]);
                     });
}

/// The same for rows, which lie on the device with no gaps.
template <class T>
void upload_in_pieces(const Device& device, MatrixView<const T> from, T* to) {
  const Index columns = from.columns();
  upload_in_pieces(
      device, to, from.rows(), columns * Index{sizeof(T)},
      [&](Index first, Index count, void* piece) {
        copy<T>(from.row_range(first, count), {static_cast<T*>(piece), count, columns, columns});
      });
}

/// The same for rows with any stride. The gap after each row travels too.
template <class T>
void download_in_pieces(const Device& device, MatrixView<const T> from, MatrixView<T> to) {
  download_in_pieces(device, from.data(), from.rows(), from.stride() * Index{sizeof(T)},
                     [&](Index first, Index count, void* piece) {
                       copy<T>({static_cast<T*>(piece), count, from.columns(), from.stride()},
                               to.row_range(first, count));
                     });
}

}  // namespace texelnet::cuda
