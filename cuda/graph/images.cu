#include "cuda/graph/images.h"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/staging.h"

namespace texelnet::cuda::passes {
namespace {

using graph::ImageView;

/// A thread owns one float of a plane, which may only pad its cell. `T` is const for an upload.
template <class T>
__global__ void convert_kernel(ImageView<T> image, float* plane, unsigned cell_floats) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x, width = image.width;
  const unsigned channel = i % cell_floats, x = i / cell_floats % width,
                 y = i / cell_floats / width;
  if (y >= image.height) return;
  T* value = image.data + channel * image.channel_stride + x * image.x_stride + y * image.y_stride;
  constexpr bool is_byte = sizeof(T) == 1;
  if constexpr (std::is_const_v<T>) {
    plane[i] = channel >= image.channels ? 0 : is_byte ? *value / 255.f : *value;
  } else if (channel < image.channels) {
    *value = T(is_byte ? 255 * __saturatef(plane[i]) + 0.5f : plane[i]);
  }
}

template <class T>
void convert(const Device& device, ImageView<T> image, const StoredPlane& plane) {
  launch(device, convert_kernel<T>, {unsigned(divide_up(plane.bytes() / 4, 256)), 256}, image,
         reinterpret_cast<float*>(plane.data), unsigned(plane.cell_bytes / 4));
}

template <class T>
bool is_interleaved(const ImageView<T>& image) {
  return (image.channel_stride == 1 || image.channels == 1) && image.x_stride == image.channels &&
         image.y_stride >= image.width * image.channels;
}

template <class T>
bool is_planar(const ImageView<T>& image) {
  return image.x_stride == 1 && image.y_stride >= image.width;
}

/// Calls `copy(from, to)` for the matrices that two images of one of those layouts are made of.
template <class T, class Copy>
void for_each_matrix(ImageView<const T> from, ImageView<T> to, Copy copy) {
  const bool interleaved = is_interleaved(from) && is_interleaved(to);
  const Index columns = interleaved ? to.width * to.channels : to.width;
  for (Index c = 0; c < (interleaved ? 1 : to.channels); ++c) {
    copy(MatrixView<const T>(&from(c, 0, 0), to.height, columns, from.y_stride),
         MatrixView<T>(&to(c, 0, 0), to.height, columns, to.y_stride));
  }
}

/// For any other layout.
template <class T>
void copy_on_host(ImageView<const T> from, ImageView<T> to) {
  for (Index y = 0; y < to.height; ++y) {
    for (Index x = 0; x < to.width; ++x) {
      for (Index c = 0; c < to.channels; ++c) to(c, x, y) = from(c, x, y);
    }
  }
}

}  // namespace

template <class T>
ImageView<T> ImageTransfer::staged_like(const ImageView<const T>& image) {
  staging_.reserve(image.channels * image.width * image.height * sizeof(T));
  const auto make = is_interleaved(image) ? ImageView<T>::interleaved : ImageView<T>::planar;
  return make(reinterpret_cast<T*>(staging_.data()), image.channels, image.width, image.height);
}

template <class T>
void ImageTransfer::upload(ImageView<const T> image, const StoredPlane& plane) {
  if (is_on_device(image.data)) return convert(device_, image, plane);
  if (!is_interleaved(image) && !is_planar(image)) {
    graph::Image<T> dense(image.channels, image.width, image.height);
    copy_on_host(image, dense.view());
    return upload<T>(dense.view(), plane);
  }
  // A grey page that stands for three colours travels once.
  const Index channels = image.channels;
  if (image.channel_stride == 0) image.channels = 1;
  ImageView<T> staged = staged_like(image);
  for_each_matrix(image, staged,
                  [&](auto from, auto to) { upload_in_pieces(device_, from, to.data()); });
  if (channels != image.channels) staged.channels = channels, staged.channel_stride = 0;
  convert<const T>(device_, staged, plane);
}

template <class T>
void ImageTransfer::download(const StoredPlane& plane, ImageView<T> image) {
  if (is_on_device(image.data)) {
    convert(device_, image, plane);
    return check(cudaStreamSynchronize(device_.stream()));
  }
  if (!is_interleaved(image) && !is_planar(image)) {
    graph::Image<T> dense(image.channels, image.width, image.height);
    download(plane, dense.view());
    return copy_on_host<T>(dense.view(), image);
  }
  const ImageView<T> staged = staged_like<T>(image);
  convert(device_, staged, plane);
  for_each_matrix<T>(staged, image,
                     [&](auto from, auto to) { download_in_pieces<T>(device_, from, to); });
}

template void ImageTransfer::upload(ImageView<const float>, const StoredPlane&);
template void ImageTransfer::upload(ImageView<const std::uint8_t>, const StoredPlane&);
template void ImageTransfer::download(const StoredPlane&, ImageView<float>);
template void ImageTransfer::download(const StoredPlane&, ImageView<std::uint8_t>);

}  // namespace texelnet::cuda::passes
