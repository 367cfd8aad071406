#pragma once

#include "io/pdf/page.h"

namespace texelnet::io::pdf {

/// Codes a mask without loss, as one generic region of JBIG2 (ITU-T T.88). No symbols are matched,
/// so no character can be swapped for another. Tones below 128 are black.
Image encode_jbig2(GreyView mask);

}  // namespace texelnet::io::pdf
