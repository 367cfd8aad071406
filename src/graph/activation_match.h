#pragma once

#include <functional>

#include "graph/graph.h"

namespace texelnet::graph {

/// Exporters spell one activation in many ways, such as x · sigmoid(x), or relu(x) + a · (x − |x|).
/// This recognises it by its values: it gives the steps of one activation and a scaling that equal
/// `function(channel, x)`, if there are any.
std::optional<std::vector<Step>> matching_activation(
    int channels, const std::function<float(int, float)>& function);

}  // namespace texelnet::graph
