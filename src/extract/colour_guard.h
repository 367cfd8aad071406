#pragma once

#include "extract/guard.h"

namespace texelnet::extract {

/// Adds the strokes that differ from their ground in hue rather than in brightness, such as red on
/// green, where the mask has nothing nearby. `pictures` are the cells to leave alone.
void find_missed_hues(const io::Page& scan, const PageInk& ink, const GreyImage& pictures,
                      std::vector<MissedMark>& marks);

}  // namespace texelnet::extract
