#pragma once

#include <glm/vec2.hpp>
#include <span>
#include <vector>

namespace texelnet::render {

struct TreeEdge {
  int parent, child;
  float length;  ///< at least 1
};

/// Places the nodes of a tree so that their distances are near those along its edges, and at least
/// about 1. An edge's parent is node 0 or the child of an earlier edge.
std::vector<glm::vec2> lay_out_tree(std::span<const TreeEdge> edges);

}  // namespace texelnet::render
