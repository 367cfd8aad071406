#pragma once

#include "cuda/graph/planes.h"
#include "cuda/runtime/buffer.h"
#include "graph/image.h"

namespace texelnet::cuda::passes {

/// Moves images into and out of planes of floats. An image on the host crosses the bus as it is,
/// and the device changes its layout and its type. `T` is float or std::uint8_t.
class ImageTransfer {
 public:
  explicit ImageTransfer(const Device& device) : device_(device), staging_(device) {}

  template <class T>
  void upload(graph::ImageView<const T> image, const StoredPlane& plane);

  /// Waits until the image is complete.
  template <class T>
  void download(const StoredPlane& plane, graph::ImageView<T> image);

 private:
  template <class T>
  graph::ImageView<T> staged_like(const graph::ImageView<const T>& image);

  const Device& device_;
  Buffer<char> staging_;
};

}  // namespace texelnet::cuda::passes
