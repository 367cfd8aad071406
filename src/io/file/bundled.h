#pragma once

#include <string_view>

/// The files of assets/ that are built into the program.
namespace texelnet::io {

/// "ink" or "paper"; empty for any other name.
std::string_view bundled_model(std::string_view name);

/// A generated scan of 1152 × 1546 pixels, the size of the page in Jung and Oh's paper.
std::string_view bundled_page();

}  // namespace texelnet::io
