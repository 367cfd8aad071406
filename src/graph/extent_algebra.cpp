#include "graph/extent_algebra.h"

#include <algorithm>
#include <cmath>

namespace texelnet::graph {
namespace {

std::vector<double> sampled_values(const Extent& extent) {
  std::vector<double> values;
  const auto sample = [&](Index width, Index height) {
    const double value = value_at(extent, width, height);
    values.push_back(std::isnan(value) ? -HUGE_VAL : value);  // NaN would upset the pool's order
  };
  for (Index i = 0; i < 192; ++i) sample(i + 1, i * 77 % 192 + 1);
  for (Index i = 1; i <= 32; ++i) {
    sample(i * i * i * 31 + 200, (33 - i) * (33 - i) * 97 + 200);
    sample(i * 256, (i * 5 % 32 + 1) * 256);
  }
  return values;
}

}  // namespace

bool never_negative(const Extent& extent) {
  if (const std::optional<double> value = extent.constant()) return *value >= 0;
  return std::ranges::min(sampled_values(extent)) >= 0;
}

bool always_equal(const Extent& a, const Extent& b) {
  return a == b || sampled_values(a) == sampled_values(b);
}

ExtentPool::ExtentPool() {
  canonical(Extent::width());
  canonical(Extent::height());
}

Extent ExtentPool::canonical(const Extent& extent) {
  const auto is_spelled_so = [&](const auto& entry) { return entry.second == extent; };
  if (extent.constant() || std::ranges::any_of(by_values_, is_spelled_so)) return extent;
  std::vector<double> values = sampled_values(extent);
  if (std::ranges::min(values) == std::ranges::max(values)) return values[0];
  return by_values_.try_emplace(std::move(values), extent).first->second;
}

}  // namespace texelnet::graph
