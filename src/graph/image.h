#pragma once

#include <vector>

#include "core/matrix.h"

namespace texelnet::graph {

/// An image with channels, in someone else's memory and in any layout. Strides count elements.
template <class T>
struct ImageView {
  T* data = nullptr;
  Index channels = 0, width = 0, height = 0;
  Index channel_stride = 0, x_stride = 0, y_stride = 0;

  /// Channel after channel, as in NCHW.
  static ImageView planar(T* data, Index channels, Index width, Index height) {
    return {data, channels, width, height, width * height, 1, width};
  }

  /// Pixel after pixel, as in NHWC.
  static ImageView interleaved(T* data, Index channels, Index width, Index height) {
    return {data, channels, width, height, 1, channels, channels * width};
  }

  T& operator()(Index channel, Index x, Index y) const {
    return data[channel * channel_stride + x * x_stride + y * y_stride];
  }

  ImageView block(const Rect& part) const {
    return {&(*this)(0, part.x, part.y),
            channels,
            part.width,
            part.height,
            channel_stride,
            x_stride,
            y_stride};
  }

  template <class U, class = std::enable_if_t<std::is_same_v<const T, U>>>
  operator ImageView<U>() const {
    return {data, channels, width, height, channel_stride, x_stride, y_stride};
  }
};

/// Owns an image, pixel after pixel.
template <class T>
struct Image {
  Image() = default;
  Image(Index channel_count, Index columns, Index rows)
      : channels(channel_count), width(columns), height(rows), values(channels * width * height) {}

  ImageView<T> view() { return ImageView<T>::interleaved(values.data(), channels, width, height); }
  ImageView<const T> view() const {
    return ImageView<const T>::interleaved(values.data(), channels, width, height);
  }

  Index channels = 0, width = 0, height = 0;
  std::vector<T> values;
};

}  // namespace texelnet::graph
