#pragma once

#include <cmath>

#include "core/portable.h"

namespace texelnet::data {

/// Shears the ink of a picture, which is light, so that its x and y are uncorrelated, and centres
/// it. The pixels must outlive this.
class Deskewed {
 public:
  TEXELNET_PORTABLE Deskewed(const float* pixels, int width, int height)
      : pixels_(pixels),
        width_(width),
        height_(height),
        mid_x_((width - 1) / 2.0),
        mid_y_((height - 1) / 2.0) {
    const auto moment = [&](auto term) {
      double sum = 0;
      for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) sum += fmaxf(pixels[y * width + x], 0) * term(x, y);
      }
      return sum;
    };
    const double ink = moment([](double, double) { return 1.0; });
    if (!(ink > 0)) return;
    const double mid_x = mid_x_ = moment([](double x, double) { return x; }) / ink;
    const double mid_y = mid_y_ = moment([](double, double y) { return y; }) / ink;
    const double spread = moment([=](double, double y) { return (y - mid_y) * (y - mid_y); });
    const double slant = moment([=](double x, double y) { return (x - mid_x) * (y - mid_y); });
    shear_ = spread > 1e-6 * ink ? slant / spread : 0;
  }

  TEXELNET_PORTABLE float operator[](int pixel) const {
    const int row = pixel / width_;
    const double down = row - (height_ - 1) / 2.0;
    const double across = pixel % width_ - (width_ - 1) / 2.0;
    return bilinear(mid_x_ + across + shear_ * down, mid_y_ + down);
  }

 private:
  TEXELNET_PORTABLE double at(double x, double y) const {
    return x >= 0 && x < width_ && y >= 0 && y < height_ ? pixels_[int(y) * width_ + int(x)] : 0;
  }

  TEXELNET_PORTABLE float bilinear(double x, double y) const {
    const double left = floor(x);
    const double top = floor(y);
    const auto along = [&](double row) {
      return at(left, row) + (x - left) * (at(left + 1, row) - at(left, row));
    };
    return float(along(top) + (y - top) * (along(top + 1) - along(top)));
  }

  const float* pixels_;
  int width_, height_;
  double mid_x_, mid_y_, shear_ = 0;
};

}  // namespace texelnet::data
