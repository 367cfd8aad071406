#pragma once

#include <glm/vec2.hpp>

#include "core/random.h"
#include "text/pages/generator.h"

/// What age and handling do to a page, real or generated. One page becomes many to learn from.
namespace texelnet::text {

/// A grey scan, and the truth about it.
struct KnownPage {
  GreyImage grey;
  GreyImage strokes;  ///< a mask
  GreyImage zones;    ///< sums of `Zone`s

  static KnownPage of(const GeneratedPage& page);
};

/// A random part, of `size` at most. It is neither scaled nor mirrored: a real truth follows rules
/// for the pixels along an edge, which either would break.
KnownPage cropped(const KnownPage& page, glm::ivec2 size, Random& random);

/// Adds some of: ink from the other side, with the shapes of `other_strokes`; stains; foxing;
/// fading; a shadow; grain; another tone curve; and the dark border of a scanner's bed.
void wear(KnownPage& page, GreyView other_strokes, Random& random);

/// Light on dark, as on microfilm.
void invert(KnownPage& page);

/// Two tones, with a screen for the greys, as a fax or a bilevel scan has them.
void screen(KnownPage& page, Random& random);

}  // namespace texelnet::text
