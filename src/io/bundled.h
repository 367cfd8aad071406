#pragma once

#include <string_view>

/// The files of assets/ that are built into the program.
namespace texelnet::io {

std::string_view bundled_paper_model();

/// A generated scan of 1152 × 1546 pixels, the size of the page in Jung and Oh's paper.
std::string_view bundled_page();

}  // namespace texelnet::io
