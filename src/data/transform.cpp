#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <numbers>

#include "core/strings.h"
#include "data/cytometry.h"

namespace texelnet::data {
namespace {

/// The logicle scale of Parks, Roederer and Moore (2006), in decades, with the usual parameters.
/// It is the inverse of a difference of two exponentials, and odd about the point (0, width).
class Logicle {
 public:
  static constexpr double top = 262144, width = 0.5, decades = 4.5;

  Logicle() {
    // The second derivative vanishes at zero if width = 2p log(p) / (p + 1).
    for (int round = 0; round < 100; ++round) p_ = std::pow(10, width * (p_ + 1) / (2 * p_));
    factor_ = top / value_at(decades - width);
  }

  /// How far above `width` a value of at least zero lies. Newton's method comes from above, where
  /// the curve is convex.
  double rise(double value) const {
    value /= factor_;
    double y = std::log10(1 + value);
    for (double step = 1; step > 1e-12; y -= step) {
      const double slope = std::numbers::ln10 * (std::pow(10, y) + p_ * std::pow(10, -y / p_));
      step = (value_at(y) - value) / slope;
    }
    return y;
  }

 private:
  double value_at(double y) const {
    return std::pow(10, y) - p_ * p_ * std::pow(10, -y / p_) + p_ * p_ - 1;
  }

  double p_ = 2, factor_ = 1;
};

/// An odd function that flattens as a logarithm does. The table's points are evenly spaced within
/// each octave of 1 + |x|, so the upper bits of that float are an index into it.
class OddCurve {
 public:
  explicit OddCurve(std::function<double(double)> function)
      : function_(std::move(function)), table_((octaves << step_bits) + 1) {
    for (std::uint32_t i = 0; i < table_.size(); ++i)
      table_[i] = function_(std::bit_cast<float>(one + (i << fraction_bits)) - 1.0);
  }

  double operator()(float x) const {
    const std::uint32_t bits = std::bit_cast<std::uint32_t>(1 + std::abs(x)) - one;
    const std::uint32_t i = bits >> fraction_bits;
    if (i >= octaves << step_bits)
      return std::isfinite(x) ? std::copysign(function_(std::abs(x)), x) : x;
    const double fraction = double(bits - (i << fraction_bits)) / (1U << fraction_bits);
    return std::copysign(table_[i] + fraction * (table_[i + 1] - table_[i]), x);
  }

 private:
  static constexpr std::uint32_t octaves = 20, step_bits = 10, fraction_bits = 23 - step_bits;
  static constexpr auto one = std::bit_cast<std::uint32_t>(1.0F);

  std::function<double(double)> function_;
  std::vector<double> table_;
};

/// Each value becomes `centre + curve(value / unit)`.
void apply_curve(const OddCurve& curve, double unit, double centre, MatrixView<float> rows,
                 std::span<const Index> columns) {
  const double factor = 1 / unit;
#pragma omp parallel for
  for (Index y = 0; y < rows.rows(); ++y) {
    for (const Index x : columns) rows(y, x) = float(centre + curve(float(factor * rows(y, x))));
  }
}

}  // namespace

Transform Transform::parse(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ":");
  const std::string name = words.empty() ? "" : lower_case(words[0]);
  if (words.size() <= 1 && (name.empty() || name == "none")) return {};
  if (words.size() == 1 && name == "logicle") return {Kind::logicle};
  Transform arcsinh{Kind::arcsinh};
  bool sound = (name == "arcsinh" || name == "asinh") && words.size() <= 2;
  if (sound && words.size() == 2) {
    const char* end = words[1].data() + words[1].size();
    const auto [stop, fault] = std::from_chars(words[1].data(), end, arcsinh.cofactor);
    sound =
        stop == end && fault == std::errc() && arcsinh.cofactor >= 1e-9 && arcsinh.cofactor <= 1e9;
  }
  if (sound) return arcsinh;
  throw UsageError("a transform is logicle, arcsinh or arcsinh:COFACTOR, not " + excerpt(text));
}

std::string Transform::text() const {
  if (kind == Kind::arcsinh) return fmt::format("arcsinh:{}", cofactor);
  return kind == Kind::logicle ? "logicle" : "none";
}

void Transform::apply(MatrixView<float> rows, std::span<const Index> columns) const {
  if (kind == Kind::arcsinh) {
    static const OddCurve curve([](double x) { return std::asinh(x); });
    apply_curve(curve, cofactor, 0, rows, columns);
  } else if (kind == Kind::logicle) {
    constexpr double linear_range = 64;
    static const OddCurve curve(
        [scale = Logicle()](double x) { return scale.rise(linear_range * x); });
    apply_curve(curve, linear_range, Logicle::width, rows, columns);
  }
}

}  // namespace texelnet::data
