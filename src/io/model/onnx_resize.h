#pragma once

#include <string>

#include "graph/graph.h"

namespace texelnet::io {

/// One axis of ONNX's Resize, from `from` cells to `to`. Its scale is `up` / `down`.
struct ResizedAxis {
  graph::Extent from, to, up, down;
};

/// `coordinates` is a value of Resize's coordinate_transformation_mode. `rounding` is one of its
/// nearest_mode, or is empty for the linear filter. Throws if either is not supported.
graph::Resampling onnx_resampling(const ResizedAxis& axis, const std::string& coordinates,
                                  const std::string& rounding);

}  // namespace texelnet::io
