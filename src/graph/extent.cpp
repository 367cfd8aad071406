#include "graph/extent.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>

#include "core/error.h"
#include "core/strings.h"
#include "graph/extent_algebra.h"

namespace texelnet::graph {
namespace {

using Symbol = Extent::Symbol;

constexpr std::size_t max_terms = 4096;
constexpr std::array<std::string_view, 10> symbol_names{"",  "width", "height", "floor", "+",
                                                        "*", "/",     "%",      "min",   "max"};

double calculate(Symbol symbol, double a, double b) {
  switch (symbol) {
    case Symbol::add: return a + b;
    case Symbol::multiply: return a * b;
    case Symbol::divide: return a / b;
    case Symbol::remainder: return a - b * std::floor(a / b);
    case Symbol::min: return std::min(a, b);
    case Symbol::max: return std::max(a, b);
    case Symbol::number:
    case Symbol::width:
    case Symbol::height:
    case Symbol::floor: break;
  }
  throw std::logic_error("not a binary operator");
}

bool is_whole(const Extent::Term& term) {
  return term.symbol != Symbol::divide && term.number == std::floor(term.number);
}

}  // namespace

Extent Extent::combine(Symbol symbol, Extent left, const Extent& right) {
  const std::optional<double> a = left.constant();
  const std::optional<double> b = right.constant();
  if (a && b) return calculate(symbol, *a, *b);
  std::vector<Term>& terms = left.terms_;
  if (symbol == Symbol::add || symbol == Symbol::multiply) {
    if (a) return combine(symbol, right, left);
    if (b && terms.back().symbol == symbol && terms.end()[-2].symbol == Symbol::number) {
      const double joined = calculate(symbol, terms.end()[-2].number, *b);
      terms.resize(terms.size() - 2);
      return combine(symbol, left, joined);
    }
  }
  if (symbol == Symbol::add ? b == 0 : b == 1 && symbol <= Symbol::divide) return left;
  if (terms.size() + right.terms_.size() > max_terms)
    throw Error("the arithmetic on the network's sizes is too long");
  terms.insert(terms.end(), right.terms_.begin(), right.terms_.end());
  terms.push_back({symbol});
  return left;
}

Extent Extent::floor() const {
  if (const std::optional<double> value = constant()) return std::floor(*value);
  Extent rounded = *this;
  if (terms_.back().symbol != Symbol::floor && !std::ranges::all_of(terms_, is_whole))
    rounded.terms_.push_back({Symbol::floor});
  return rounded;
}

Extent Extent::ceil() const { return (*this * -1).floor() * -1; }

std::optional<double> Extent::constant() const {
  if (terms_.back().symbol != Symbol::number) return {};
  return terms_.back().number;
}

double value_at(const Extent& extent, Index width, Index height) {
  std::vector<double> stack;
  for (const auto& [symbol, number] : extent.terms()) {
    if (symbol == Symbol::number) {
      stack.push_back(number);
    } else if (symbol == Symbol::width || symbol == Symbol::height) {
      stack.push_back(double(symbol == Symbol::width ? width : height));
    } else if (symbol == Symbol::floor) {
      stack.back() = std::floor(stack.back());
    } else {
      stack.end()[-2] = calculate(symbol, stack.end()[-2], stack.back());
      stack.pop_back();
    }
  }
  return stack.back();
}

int Extent::evaluate(Index width, Index height) const {
  const double value = value_at(*this, width, height);
  if (value != std::floor(value) || std::abs(value) > INT_MAX)
    throw Error(fmt::format("the network does not take an input of {} x {}", width, height));
  return int(value);
}

std::string Extent::text() const {
  std::string words;
  for (const auto& [symbol, number] : terms_) {
    if (!words.empty()) words += ' ';
    words += symbol == Symbol::number ? fmt::format("{}", number)
                                      : std::string(symbol_names.at(int(symbol)));
  }
  return words;
}

Extent Extent::parse(std::string_view text) {
  std::vector<Term> terms;
  Index depth = 0;
  for (const std::string_view word : split(text, " ")) {
    Term& term = terms.emplace_back();
    const char* end = word.data() + word.size();
    if (const auto* named = std::ranges::find(symbol_names, word); named != symbol_names.end()) {
      term.symbol = Symbol(named - symbol_names.begin());
    } else if (std::from_chars(word.data(), end, term.number).ptr != end) {
      term.number = NAN;
    }
    depth += term.symbol < Symbol::floor ? 1 : term.symbol == Symbol::floor ? 0 : -1;
    if (word.empty() || !std::isfinite(term.number) || terms.size() > max_terms) depth = 0;
    if (depth < 1) break;
  }
  if (depth != 1) throw Error(excerpt(text) + " is no size");
  return Extent(std::move(terms));
}

}  // namespace texelnet::graph
