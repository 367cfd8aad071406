#include "io/table/cell_numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "core/strings.h"
#include "data/table.h"

namespace texelnet::io {
namespace {

constexpr std::array<std::string_view, 5> currencies{"$", "€", "£", "¥", "₹"};
constexpr std::array<std::string_view, 3> minus_signs{"-", "\u2212", "\u2013"};

/// Removes any one of the prefixes, with the blanks after it.
template <class Texts>
bool strip_prefix(std::string_view& text, const Texts& prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text = trim_unicode(text.substr(prefix.size()));
    return true;
  }
  return false;
}

template <class Texts>
bool strip_suffix(std::string_view& text, const Texts& suffixes) {
  for (const std::string_view suffix : suffixes) {
    if (!text.ends_with(suffix)) continue;
    text = trim_unicode(text.substr(0, text.size() - suffix.size()));
    return true;
  }
  return false;
}

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

/// The text without its separators of thousands; as it is, unless they stand where they should.
std::string ungrouped(std::string_view text, char decimal_mark) {
  const std::array<std::string_view, 7> separators{
      decimal_mark == '.' ? "," : ".", " ", "\u00A0", "\u2009", "\u202F", "'", "\u2019"};
  std::size_t digits = leading_digits(text);
  std::string plain(text.substr(0, digits));
  std::string_view rest = text.substr(digits);
  const auto* separator = std::ranges::find_if(
      separators, [&](std::string_view candidate) { return rest.starts_with(candidate); });
  if (digits == 0 || digits > 3 || text[0] == '0' || separator == separators.end())
    return std::string(text);
  while (rest.starts_with(*separator)) {
    rest.remove_prefix(separator->size());
    digits = leading_digits(rest);
    plain += rest.substr(0, digits);
    rest.remove_prefix(digits);
    const bool is_indian = digits == 2 && *separator == "," && rest.starts_with(',');
    if (digits != 3 && !is_indian) return std::string(text);
  }
  return rest.empty() || rest[0] == decimal_mark ? plain.append(rest) : std::string(text);
}

}  // namespace

std::optional<double> parse_double(std::string_view text, char decimal_mark) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string respelt;
  if (decimal_mark == ',') {
    if (text.find('.') != std::string_view::npos) return {};
    text = respelt = text;
    std::ranges::replace(respelt, ',', '.');
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

std::optional<float> parse_number(std::string_view text, char decimal_mark) {
  const std::optional<double> value = parse_double(text, decimal_mark);
  return value ? std::optional(float(*value)) : std::nullopt;
}

std::optional<double> parse_cell(std::string_view text, char decimal_mark) {
  if (const std::optional<double> plain = parse_double(text, decimal_mark)) return plain;
  if (text.empty() || (text[0] >= 'A' && text[0] <= 'z')) return {};
  const bool had_currency = strip_prefix(text, currencies) || strip_suffix(text, currencies);
  const bool in_brackets = text.starts_with('(') && text.ends_with(')');
  if (in_brackets) text = text.substr(1, text.size() - 2);
  const bool is_negative = in_brackets || strip_prefix(text, minus_signs);
  if (!is_negative && text.starts_with('+')) text.remove_prefix(1);
  if (!had_currency && !strip_prefix(text, currencies)) strip_suffix(text, currencies);
  const bool is_percentage = strip_suffix(text, std::array{"%"});
  if (leading_digits(text) == 0 && !text.starts_with(decimal_mark)) return {};

  std::string plain = ungrouped(text, decimal_mark);
  if (const std::size_t minus = plain.find(minus_signs[1]); minus != std::string::npos)
    plain.replace(minus, minus_signs[1].size(), "-");  // of an exponent
  if (const std::size_t letter = plain.find_first_of("dD");
      letter != std::string::npos && plain.find(decimal_mark) < letter) {
    plain[letter] = 'e';  // as Fortran writes an exponent
  }
  const std::optional<double> value = parse_double(plain, decimal_mark);
  if (!value) return {};
  return (is_negative ? -*value : *value) / (is_percentage ? 100 : 1);
}

bool is_number_cell(std::string_view text) {
  return parse_cell(text, '.') || parse_cell(text, ',');
}

bool is_word_cell(std::string_view text) {
  const bool is_sodium = text == "Na";
  return !is_number_cell(text) && (is_sodium || !data::marks_missing(text));
}

char needed_decimal_mark(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos) return 0;
  const bool with_point = parse_cell(text, '.').has_value();
  const bool with_comma = parse_cell(text, ',').has_value();
  return with_point == with_comma ? '\0' : with_point ? '.' : ',';
}

char ambiguous_mark(std::string_view text) {
  const std::size_t mark = text.find_first_of(".,");
  const bool is_ambiguous =
      mark != std::string_view::npos && parse_cell(text, '.') && parse_cell(text, ',');
  return is_ambiguous ? text[mark] : '\0';
}

std::string_view currency_of(std::string_view text) {
  const auto* found = std::ranges::find_if(
      currencies, [&](std::string_view sign) { return text.find(sign) != std::string_view::npos; });
  return found == currencies.end() ? "" : *found;
}

}  // namespace texelnet::io
