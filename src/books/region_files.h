#pragma once

#include "books/plan.h"
#include "text/regions.h"

namespace texelnet::books {

struct Layout {
  Index width = 0, height = 0;
  std::vector<text::TextRegion> text;
  std::vector<Rect> pictures;
};

/// JSON or PAGE XML, by the extension of `task.regions`.
void write_regions(const Task& task, const Layout& layout);

}  // namespace texelnet::books
