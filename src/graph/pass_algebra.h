#pragma once

#include <span>

#include "graph/graph.h"

/// Ways to write two passes as one. Each gives nothing where that would change the result, lose
/// precision, or cost more than it saves. `graph` tells the planes' sizes and channels.
namespace texelnet::graph {

/// Whether cell (x, y) of the pass is made from cell (x, y) of its inputs, as it sees them.
bool is_pointwise(const Pass& pass);

/// Whether no tap of the pass falls on its border.
bool stays_inside(const Pass& pass);

/// Whether the axis reads whole cells of a plane of this length, and none beyond its ends.
bool is_crop(const Resampling& axis, const Extent& length);

/// Whether the pass is a convolution whose channels are each one of its input values, or zero.
bool is_selection(const Pass& pass);

/// Whether a convolution would lose precision if these offsets of its input went into its biases.
bool loses_precision(const Pass& pass, std::span<const double> offsets);

/// Reads `inner` in the way that `outer` reads a copy of it.
std::optional<Input> composed(const Graph& graph, const Input& outer, const Input& inner);

/// Lets a convolution's input number `slot` skip `source`, a pointwise linear pass such as a
/// concatenation or a scaling. `only_reader` says that `source` would then be dropped.
std::optional<Pass> with_source_folded(const Graph& graph, const Pass& pass, std::size_t slot,
                                       const Pass& source, bool only_reader);

/// Joins a convolution and a pointwise one that reads it. The first must have no steps, unless the
/// second is a selection.
std::optional<Pass> joined_convolutions(const Pass& first, const Pass& second);

/// Folds scalings and offsets into the weights or into each other, and drops those that do nothing.
void fold_steps(Pass& pass);

}  // namespace texelnet::graph
