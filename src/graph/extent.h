#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/portable.h"

namespace texelnet::graph {

/// A size or an offset that may depend on the size of the network's input, such as half its width,
/// rounded up. It is an expression in postfix order, evaluated in double precision.
class Extent {
 public:
  /// The remainder has the sign of the divisor.
  enum class Symbol { number, width, height, floor, add, multiply, divide, remainder, min, max };

  struct Term {
    Symbol symbol = Symbol::number;
    double number = 0;
    bool operator==(const Term&) const = default;
  };

  Extent(double number = 0) : terms_{{Symbol::number, number}} {}
  static Extent width() { return Extent({{Symbol::width}}); }
  static Extent height() { return Extent({{Symbol::height}}); }

  /// Applies a binary operator. Constants are folded, and so is adding 0 or multiplying by 1.
  static Extent combine(Symbol symbol, Extent left, const Extent& right);
  Extent floor() const;
  Extent ceil() const;

  /// Its value, if that is the same for every input.
  std::optional<double> constant() const;

  /// Throws unless the value is a whole number that fits in 32 bits.
  int evaluate(Index width, Index height) const;

  const std::vector<Term>& terms() const { return terms_; }

  /// For example "width 1 + 2 / floor". `parse` reads it back, and throws for anything else.
  std::string text() const;
  static Extent parse(std::string_view text);

  bool operator==(const Extent&) const = default;

 private:
  explicit Extent(std::vector<Term> terms) : terms_(std::move(terms)) {}

  std::vector<Term> terms_;
};

inline Extent operator+(const Extent& a, const Extent& b) {
  return Extent::combine(Extent::Symbol::add, a, b);
}
inline Extent operator*(const Extent& a, const Extent& b) {
  return Extent::combine(Extent::Symbol::multiply, a, b);
}
inline Extent operator/(const Extent& a, const Extent& b) {
  return Extent::combine(Extent::Symbol::divide, a, b);
}
inline Extent operator-(const Extent& a, const Extent& b) { return a + b * -1; }

}  // namespace texelnet::graph
