#pragma once

#include "core/random.h"
#include "pages/generator.h"

/// What age and handling do to a generated page, for testing models.
namespace texelnet::pages {

/// A grey scan, and the truth about it.
struct LabelledPage {
  GreyImage grey;
  GreyImage strokes;  ///< a mask
  GreyImage zones;    ///< sums of `Zone`s

  static LabelledPage of(const GeneratedPage& page);
};

/// Adds some of: ink from the other side, with the shapes of `other_strokes`; stains; foxing;
/// fading; a shadow; grain; another tone curve; and the dark border of a scanner's bed.
void wear(LabelledPage& page, GreyView other_strokes, Random& random);

}  // namespace texelnet::pages
