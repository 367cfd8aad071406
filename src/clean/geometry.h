#pragma once

#include <optional>

#include "clean/homography.h"
#include "clean/orientation.h"

namespace texelnet::clean {

struct GeometryOptions {
  bool crop = false, deskew = false;
  const OrientationFinder* orientation = nullptr;  ///< null if pages are not to be turned
};

/// How a scan is made straight: its sheet is flattened, turned, and then deskewed.
struct Geometry {
  std::optional<Quad> corners;  ///< of the sheet in the scan, from its top left as it ends up
  int turned = 0;               ///< degrees clockwise: 0, 90, 180 or 270
  double skew = 0;              ///< further degrees clockwise
  Homography to_scan;           ///< from the straight page
  Index scan_width = 0, scan_height = 0;
  Index width = 0, height = 0;  ///< of the straight page

  bool changes_page() const { return corners || turned != 0 || skew != 0; }
};

/// Each step does nothing where its evidence is weak. The page grows if ink would be cut off.
Geometry find_geometry(const io::Page& scan, const GeometryOptions& options);

/// Resamples once.
io::Page straighten(const io::Page& scan, const Geometry& geometry);

}  // namespace texelnet::clean
