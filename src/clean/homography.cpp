#include "clean/homography.h"

#include <cmath>
#include <cstring>
#include <numbers>

#include "clean/colour_grid.h"

namespace texelnet::clean {
namespace {

/// The Catmull-Rom weights of four pixels, at `t` of the way from the second to the third.
Colour cubic_weights(float t) {
  return ((Colour{-0.5F, 1.5F, -1.5F, 0.5F} * t + Colour{1, -2.5F, 2, -0.5F}) * t +
          Colour{-0.5F, 0, 0.5F, 0}) *
             t +
         Colour{0, 1, 0, 0};
}

using Bytes = std::uint8_t __attribute__((vector_size(16)));
using Shorts = std::int16_t __attribute__((vector_size(32)));
using FourShorts = std::int16_t __attribute__((vector_size(8)));

/// The four rows are blended first, all their channels at once, with weights in 64ths.
template <class Pixel>
Colour interpolate(MatrixView<const Pixel> image, Point p) {
  constexpr Index run = sizeof(Pixel) == 1 ? 16 : 6;  // the pixels that one load touches
  const Index left = Index(p.x + 1.5) - 3;
  const Index top = Index(p.y + 1.5) - 3;
  std::array<Pixel, 4 * run> near_edge;
  MatrixView<const Pixel> window(near_edge.data(), 4, run, run);
  if (left >= 0 && top >= 0 && left + run <= image.columns() && top + 4 <= image.rows()) {
    window = {&image(top, left), 4, run, image.stride()};
  } else {
    for (Index i = 0; i < 4 * run; ++i) near_edge[i] = image.clamped(top + i / run, left + i % run);
  }

  const Colour exact = 64 * cubic_weights(float(p.y - 1.5 - double(top)));
  const Integers down = __builtin_convertvector(exact + 8.5F, Integers) - 8;
  Shorts blend{};
  for (int row = 0; row < 4; ++row) {
    Bytes bytes;
    std::memcpy(&bytes, &window(row, 0), sizeof bytes);
    blend += __builtin_convertvector(bytes, Shorts) * std::int16_t(down[row]);
  }
  const auto four_from = [&](std::size_t first) {
    FourShorts part;
    std::memcpy(&part, reinterpret_cast<const char*>(&blend) + 2 * first, sizeof part);
    return __builtin_convertvector(__builtin_convertvector(part, Integers), Colour);
  };
  const Colour across =
      cubic_weights(float(p.x - 1.5 - double(left))) / float(down[0] + down[1] + down[2] + down[3]);
  if constexpr (sizeof(Pixel) == 1) {
    const Colour terms = across * four_from(0);
    return Colour{terms[0] + terms[1] + terms[2] + terms[3]};
  }
  return across[0] * four_from(0) + across[1] * four_from(3) + across[2] * four_from(6) +
         across[3] * four_from(9);
}

Colour edge_colour(const io::Page& scan) {
  const auto [left, top, width, height] = whole(scan.grey);
  std::vector<Colour> edge;
  for (Index x = left; x < width; ++x)
    edge.insert(edge.end(), {colour_at(scan, 0, x), colour_at(scan, height - 1, x)});
  for (Index y = top; y < height; ++y)
    edge.insert(edge.end(), {colour_at(scan, y, 0), colour_at(scan, y, width - 1)});
  return median_colour(edge);
}

}  // namespace

double distance(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Quad corners_of(const Rect& box) {
  const auto at = [](Index x, Index y) { return Point{double(x), double(y)}; };
  return {at(box.x, box.y), at(box.x + box.width, box.y), at(box.x + box.width, box.y + box.height),
          at(box.x, box.y + box.height)};
}

Homography Homography::rotation(double degrees) {
  const auto exact = [&](double value) {
    return std::fmod(degrees, 90) == 0 ? std::round(value) : value;
  };
  const double c = exact(std::cos(degrees * std::numbers::pi / 180));
  const double s = exact(std::sin(degrees * std::numbers::pi / 180));
  return {{c, -s, 0, s, c, 0, 0, 0, 1}};
}

// The closed form is in P. Heckbert, "Fundamentals of Texture Mapping and Image Warping", 1989.
Homography Homography::onto(const Quad& corners) {
  const auto& [a, b, c, d] = corners;
  const Point skew{a.x - b.x + c.x - d.x, a.y - b.y + c.y - d.y};
  const double area = (b.x - c.x) * (d.y - c.y) - (d.x - c.x) * (b.y - c.y);
  const double g = (skew.x * (d.y - c.y) - (d.x - c.x) * skew.y) / area;
  const double h = ((b.x - c.x) * skew.y - skew.x * (b.y - c.y)) / area;
  return {{b.x - a.x + g * b.x, d.x - a.x + h * d.x, a.x,  //
           b.y - a.y + g * b.y, d.y - a.y + h * d.y, a.y, g, h, 1}};
}

Homography Homography::operator*(const Homography& inner) const {
  Homography product{{}};
  for (int i = 0; i < 9; ++i) {
    for (int k = 0; k < 3; ++k) product.m[i] += m[i / 3 * 3 + k] * inner.m[3 * k + i % 3];
  }
  return product;
}

// The adjugate will do, since a common factor does not change the map.
Homography Homography::inverse() const {
  const auto at = [&](int row, int column) { return m[row % 3 * 3 + column % 3]; };
  Homography adjugate;
  for (int i = 0; i < 9; ++i) {
    const int row = i % 3;
    const int column = i / 3;
    adjugate.m[i] = at(row + 1, column + 1) * at(row + 2, column + 2) -
                    at(row + 1, column + 2) * at(row + 2, column + 1);
  }
  return adjugate;
}

io::Page warp(const io::Page& scan, const Homography& to_scan, Index width, Index height) {
  io::require_within_limit(width, height);
  io::Page page = page_like(scan, width, height);
  const Colour outside = edge_colour(scan);
  const Point end = corners_of(whole(scan.grey))[2];
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      const Point p = to_scan({double(x) + 0.5, double(y) + 0.5});
      const bool inside = p.x >= 0 && p.y >= 0 && p.x <= end.x && p.y <= end.y;
      set_colour(page, y, x,
                 !inside               ? outside
                 : scan.colour.empty() ? interpolate(scan.grey.view(), p)
                                       : interpolate(scan.colour.view(), p));
    }
  }
  return page;
}

}  // namespace texelnet::clean
