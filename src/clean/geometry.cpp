#include "clean/geometry.h"

#include <cmath>

#include "clean/marks.h"
#include "clean/paper.h"
#include "clean/sheet.h"
#include "clean/skew.h"

namespace texelnet::clean {
namespace {

struct Ink {
  explicit Ink(const io::Page& page) : mask(rough_mask(page)), letters(find_letters(mask)) {}

  GreyImage mask;
  std::vector<Rect> letters;
};

/// Turns the page about its centre. It keeps its size, but grows to hold all of `mask`.
void rotate_page(Geometry& geometry, GreyView mask) {
  const Homography to_turned =
      Homography::rotation(geometry.turned + geometry.skew) *
      Homography::translation(-double(geometry.width) / 2, -double(geometry.height) / 2);
  if (geometry.turned % 180 != 0) std::swap(geometry.width, geometry.height);
  Point high{double(geometry.width) / 2, double(geometry.height) / 2};
  Point low{-high.x, -high.y};
  constexpr double margin = 4;
  for (Index y = 0; y < mask.rows() && geometry.skew != 0; ++y) {
    const std::span<const std::uint8_t> row = mask.row(y);
    const Index first = std::ranges::find(row, 0) - row.begin();
    if (first == mask.columns()) continue;
    for (const Index x : {first, row.rend() - std::find(row.rbegin(), row.rend(), 0)}) {
      const Point p = to_turned({double(x), double(y)});
      low = {std::min(low.x, p.x - margin), std::min(low.y, p.y - margin)};
      high = {std::max(high.x, p.x + margin), std::max(high.y, p.y + margin)};
    }
  }
  geometry.width = std::lround(high.x - low.x);
  geometry.height = std::lround(high.y - low.y);
  geometry.to_scan = geometry.to_scan * to_turned.inverse() * Homography::translation(low.x, low.y);
}

}  // namespace

Geometry find_geometry(const io::Page& scan, const GeometryOptions& options) {
  Geometry geometry;
  geometry.width = geometry.scan_width = scan.grey.columns();
  geometry.height = geometry.scan_height = scan.grey.rows();
  // Only quarter turns keep the shape of pixels that are not square, such as a fax's.
  const bool is_square = std::abs(scan.resolution.x - scan.resolution.y) <= 1;
  if (!options.crop && !options.deskew && options.orientation == nullptr) return geometry;

  io::Page flat{scan.grey};
  Ink ink(flat);
  if (options.crop && is_square) geometry.corners = find_sheet(scan, ink.letters);
  if (geometry.corners) {
    const auto [width, height] = flattened_size(*geometry.corners, scan.grey);
    geometry.to_scan = Homography::onto(*geometry.corners) *
                       Homography::scaling(1 / double(width), 1 / double(height));
    std::tie(geometry.width, geometry.height) = std::pair(width, height);
    flat = warp(flat, geometry.to_scan, width, height);
    ink = Ink(flat);
  }
  if (!options.deskew && options.orientation == nullptr) return geometry;
  const double skew = find_skew(ink.mask, ink.letters);
  if (options.deskew && is_square) geometry.skew = skew;
  if (options.orientation != nullptr)
    geometry.turned = options.orientation->find_turn(flat, ink.letters, skew);
  if (geometry.corners)
    std::ranges::rotate(*geometry.corners, geometry.corners->end() - geometry.turned / 90);
  rotate_page(geometry, ink.mask);
  return geometry;
}

io::Page straighten(const io::Page& scan, const Geometry& geometry) {
  io::Page page = warp(scan, geometry.to_scan, geometry.width, geometry.height);
  if (geometry.turned % 180 != 0) std::swap(page.resolution.x, page.resolution.y);
  return page;
}

}  // namespace texelnet::clean
