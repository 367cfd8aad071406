#pragma once

#include "graph/extent.h"

namespace texelnet::mlp_gl {

/// A plane's side as `factor · round(scale · side + offset) + extra`, from the input's side. Hosts
/// can evaluate this where they could not evaluate a whole `graph::Extent`.
struct SizeRule {
  int factor = 1;
  double scale = 0, offset = 0;
  int extra = 0;
  bool is_exact = true;  ///< else it gives at least the extent

  static SizeRule fit(const graph::Extent& extent);
};

}  // namespace texelnet::mlp_gl
