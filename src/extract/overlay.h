#pragma once

#include "extract/page_result.h"

namespace texelnet::extract {

/// The scan, paled, under its mask, regions and pictures, and the places that the warnings name.
ColourImage draw_overlay(const PageResult& page);

}  // namespace texelnet::extract
