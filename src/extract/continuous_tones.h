#pragma once

#include "extract/page_ink.h"

namespace texelnet::extract {

/// Cells that are black where the network sees a picture, and the tones there really are
/// continuous: neither paper nor ink. Empty if there are none. `large_pictures` are cells that are
/// known to be continuous, and may be empty.
GreyImage continuous_pictures(const PageInk& ink, const Extraction& extraction,
                              const GreyImage& large_pictures);

}  // namespace texelnet::extract
