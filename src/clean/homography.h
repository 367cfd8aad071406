#pragma once

#include "io/image/image.h"

namespace texelnet::clean {

/// In pixels from the top left corner of an image, so the first pixel's centre is (0.5, 0.5).
struct Point {
  double x = 0, y = 0;
};

/// Clockwise from the top left.
using Quad = std::array<Point, 4>;

double distance(Point a, Point b);
Quad corners_of(const Rect& box);

/// A projective map of the plane.
struct Homography {
  std::array<double, 9> m{1, 0, 0, 0, 1, 0, 0, 0, 1};  ///< row by row

  static Homography scaling(double x, double y) { return {{x, 0, 0, 0, y, 0, 0, 0, 1}}; }
  static Homography translation(double x, double y) { return {{1, 0, x, 0, 1, y, 0, 0, 1}}; }

  /// Clockwise about the origin. Quarter turns are exact.
  static Homography rotation(double degrees);

  /// Takes the corners of the unit square to these.
  static Homography onto(const Quad& corners);

  Point operator()(Point p) const {
    const double scale = 1 / (m[6] * p.x + m[7] * p.y + m[8]);
    return {(m[0] * p.x + m[1] * p.y + m[2]) * scale, (m[3] * p.x + m[4] * p.y + m[5]) * scale};
  }

  /// First `inner`, and then this.
  Homography operator*(const Homography& inner) const;
  Homography inverse() const;
};

/// A page of this size, whose point p shows `to_scan(p)` of the scan, interpolated bicubically.
/// Beyond the scan it has the usual colour of the scan's edge.
io::Page warp(const io::Page& scan, const Homography& to_scan, Index width, Index height);

}  // namespace texelnet::clean
