#pragma once

#include "extract/components.h"

namespace texelnet::extract {

/// The lines in what was taken for one, from top to bottom. Letters that touch the next line, as in
/// handwriting, tie lines together; they are parted at the valleys of the ink's projection profile.
std::vector<Rect> split_touching_lines(GreyView mask, const Blob& line);

}  // namespace texelnet::extract
