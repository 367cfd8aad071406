#pragma once

#include "extract/clean_steps.h"

namespace texelnet::extract {

/// Which of the optional steps to take.
struct PageOptions {
  bool guard = true;  ///< keep strokes as deep as the page's own ink, whatever the network says
  bool grey = false, regions = false, probability = false;
  clean::GeometryOptions geometry;
  const ocr::Tesseract* ocr = nullptr;
  std::optional<CleanMode> layers;
};

/// Takes a page through every step, and writes nothing. Any number of threads may call it.
PageResult process_page(io::Page scan, const RunNetwork& network, const PageOptions& options);

}  // namespace texelnet::extract
