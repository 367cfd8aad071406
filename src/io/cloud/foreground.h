#pragma once

#include "gng/cloud.h"

namespace texelnet::io {

struct Foreground {
  enum class Kind { automatic, dark, light, moving };

  /// `automatic` is `moving` in a video, and else the tone that is rarer along the border.
  Kind kind = Kind::automatic;
  int threshold = 0;  ///< 0 for the usual: 128 between tones, 40 from the background

  /// The x and y of each pixel of the foreground, row by row. Not for `moving`.
  gng::Cloud by_tone(GreyView image) const;

  /// The same for the pixels that differ from the background, less specks and pinholes.
  gng::Cloud by_change(GreyView image, GreyView background) const;
};

/// The median of images of one size, pixel by pixel.
GreyImage median_image(std::span<const GreyImage> images);

}  // namespace texelnet::io
