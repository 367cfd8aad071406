#pragma once

#include "gng/cloud.h"

namespace texelnet::gng {

/// The rows, in order, of a few points that lie far from all the others, such as a scanner's false
/// returns. Their errors would draw most nodes into the empty space between. docs/gas.md has the
/// rule. Rows that are not finite are passed over.
std::vector<Index> stray_points(const Matrix<double>& points);

/// The share of the nodes that lie in empty space: they are nearest to no point, and farther from
/// every point than the RMS error.
double share_of_stray_nodes(const Points& nodes, const Points& points);

}  // namespace texelnet::gng
