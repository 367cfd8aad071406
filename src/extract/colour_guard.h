#pragma once

#include "extract/guard.h"

namespace texelnet::extract {

/// The network draws loosely around strokes that differ from their ground only in hue. This takes
/// the pixels that have the ground's colour out of them. `ink` must have `hue_steps`.
void trim_strokes_of_hue(const ColourImage& colour, const PageInk& ink, GreyImage& mask);

/// Adds the strokes that differ from their ground in hue rather than in brightness, such as red on
/// green, where the mask has nothing nearby. `pictures` are the cells to leave alone, and `ink`
/// must have `hue_steps`.
void find_missed_hues(const io::Page& scan, const PageInk& ink, const GreyImage& pictures,
                      std::vector<MissedMark>& marks);

}  // namespace texelnet::extract
