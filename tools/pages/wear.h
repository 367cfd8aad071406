#pragma once

#include <glm/vec2.hpp>

#include "core/random.h"
#include "pages/generator.h"

/// What age and handling do to a page, real or generated. One page becomes many to learn from.
namespace texelnet::pages {

/// A grey scan, and the truth about it.
struct LabelledPage {
  GreyImage grey;
  GreyImage strokes;  ///< a mask
  GreyImage zones;    ///< sums of `Zone`s

  static LabelledPage of(const GeneratedPage& page);
};

/// A random part, of `size` at most. It is neither scaled nor mirrored: a real truth follows rules
/// for the pixels along an edge, which either would break.
LabelledPage cropped(const LabelledPage& page, glm::ivec2 size, Random& random);

/// Adds some of: ink from the other side, with the shapes of `other_strokes`; stains; foxing;
/// fading; a shadow; grain; another tone curve; and the dark border of a scanner's bed.
void wear(LabelledPage& page, GreyView other_strokes, Random& random);

/// Light on dark, as on microfilm.
void invert(LabelledPage& page);

/// Two tones, with a screen for the greys, as a fax or a bilevel scan has them.
void screen(LabelledPage& page, Random& random);

}  // namespace texelnet::pages
