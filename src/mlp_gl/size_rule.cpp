#include "mlp_gl/size_rule.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace texelnet::mlp_gl {

SizeRule SizeRule::fit(const graph::Extent& extent) {
  const auto at = [&](Index side) { return extent.evaluate(side, side); };
  if (extent.constant()) return {.extra = at(1)};

  // Every usual stride divides this, so the extent's roundings do not show in the slope.
  constexpr Index period = Index{256} * 9 * 5 * 7;
  std::vector<Index> sides(1024);
  std::iota(sides.begin(), sides.end(), 1);
  while (sides.back() < 32768) sides.push_back(sides.back() + 1021);

  SizeRule rule{.factor = 0};
  for (const Index side : sides) rule.factor = std::gcd(rule.factor, at(side) - at(1));
  rule.factor = std::max(rule.factor, 1);
  rule.extra = at(period) % rule.factor;
  rule.scale = double(at(2 * period) - at(period)) / double(period * rule.factor);
  double least = INFINITY;
  double most = -INFINITY;
  for (const Index side : sides) {
    const double rest = double(at(side) - rule.extra) / rule.factor - rule.scale * double(side);
    least = std::min(least, rest);
    most = std::max(most, rest);
  }
  rule.is_exact = most - least < 0.999;
  rule.offset = rule.is_exact ? (least + most) / 2 : most;
  return rule;
}

}  // namespace texelnet::mlp_gl
