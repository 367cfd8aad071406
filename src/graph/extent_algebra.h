#pragma once

#include <map>

#include "graph/extent.h"

/// Reasoning about extents. They are compared by their values for a few hundred sizes of input:
/// every small side, and a spread of large ones.
namespace texelnet::graph {

/// Unlike `Extent::evaluate`, this takes any result.
double value_at(const Extent& extent, Index width, Index height);

inline Extent minimum(const Extent& a, const Extent& b) {
  return Extent::combine(Extent::Symbol::min, a, b);
}
inline Extent maximum(const Extent& a, const Extent& b) {
  return Extent::combine(Extent::Symbol::max, a, b);
}

bool never_negative(const Extent& extent);
bool always_equal(const Extent& a, const Extent& b);

/// Gives extents that are always equal one spelling, which keeps expressions short and lets `==`
/// compare them.
class ExtentPool {
 public:
  ExtentPool();

  /// A constant, or the first equal extent that the pool has seen.
  Extent canonical(const Extent& extent);

 private:
  std::map<std::vector<double>, Extent> by_values_;
};

}  // namespace texelnet::graph
