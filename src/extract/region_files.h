#pragma once

#include "extract/plan.h"
#include "extract/regions.h"

namespace texelnet::extract {

struct Layout {
  Index width = 0, height = 0;
  std::vector<TextRegion> text;
  std::vector<Rect> pictures;
};

/// JSON or PAGE XML, by the extension of `task.regions`.
void write_regions(const Task& task, const Layout& layout);

}  // namespace texelnet::extract
