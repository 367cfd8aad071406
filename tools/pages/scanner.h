#pragma once

#include "core/random.h"
#include "pages/canvas.h"

namespace texelnet::pages {

/// What paper and a scanner do to a page.
struct ScanDefects {
  float show_through = 0;  ///< how much the print on the other side darkens this one
  float shading = 0;       ///< how much the darkest patch of uneven light loses
  float blur = 0;          ///< the deviation of the optics, in pixels
  float sharpening = 0;    ///< the scanner's unsharp mask
  float gain = 1;          ///< above 1, white paper is clipped
  float noise = 0;         ///< a deviation, with white as 1
  bool bilevel = false;

  static ScanDefects draw(Random& random);
};

ColourImage scan(const Canvas& canvas, const ScanDefects& flaws, Random& random);

}  // namespace texelnet::pages
