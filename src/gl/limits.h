#pragma once

#include "core/portable.h"

namespace texelnet::gl {

/// What one texture, buffer or draw may hold. Tests shrink these to force tiling.
struct Limits {
  Index texture_size = 16384;
  Index buffer_bytes = Index{1} << 27;
  Index plane_bytes = Index{1} << 27;  ///< of all the planes of a graph together

  /// Multiply-adds. A GPU that drives a display is reset when one draw takes a few seconds; this
  /// much is about a tenth of a second on a slow integrated one.
  Index work_per_draw = Index{1} << 32;
};

}  // namespace texelnet::gl
