#pragma once

#include "io/image/image.h"
#include "ocr/tesseract.h"

namespace texelnet::clean {

/// Tells which way up a page is. Any number of threads may call it.
class OrientationFinder {
 public:
  /// `reader` has the pages' language, and must outlive this.
  explicit OrientationFinder(const ocr::Tesseract& reader) : reader_(reader), script_("osd") {}

  /// The degrees clockwise that make the page upright, once it has been turned by `skew`; 0 if that
  /// is not clear. `letters` are boxes on the page.
  int find_turn(const io::Page& page, std::span<const Rect> letters, double skew) const;

 private:
  const ocr::Tesseract& reader_;
  ocr::Tesseract script_;
};

}  // namespace texelnet::clean
