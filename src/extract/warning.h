#pragma once

#include <string>

#include "core/matrix.h"

namespace texelnet::extract {

/// A reason for a person to look at a page.
struct Warning {
  std::string message;       ///< a phrase that can follow the page's name and a colon
  std::vector<Rect> places;  ///< empty if it concerns the whole page
};

}  // namespace texelnet::extract
