#pragma once

#include "extract/page_ink.h"

namespace texelnet::extract {

/// The places in which lines of the mask fade, break off, and go on in the scan. Such text is too
/// pale for the guard, and as pale as show-through, but show-through lies beside darker strokes.
/// Its pixels are painted into `doubts`, which may be empty before.
std::vector<Rect> find_faded_text(GreyView grey, const PageInk& ink, const Extraction& extraction,
                                  GreyImage& doubts);

}  // namespace texelnet::extract
