#include "io/table/labels.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "core/strings.h"
#include "io/table/csv.h"

namespace texelnet::io {

std::string label_key(std::string_view label) {
  constexpr std::string_view no_break_space = "\u00A0";
  std::string key = lower_case(trim_unicode(label));
  for (std::size_t at = 0; (at = key.find(no_break_space, at)) != std::string::npos;)
    key.replace(at, no_break_space.size(), 1, ' ');
  return key;
}

Classes::Classes(std::span<const std::string> labels) {
  const auto key = [](const std::string& label) {
    const double value = parse_double(label).value_or(INFINITY);
    return std::pair(std::isfinite(value) ? value : HUGE_VAL, label_key(label));
  };
  std::map<std::pair<double, std::string>, Index> found;  // to its first row, and then its number
  for (Index row = 0; row < std::ssize(labels); ++row) {
    if (!labels[row].empty()) found.emplace(key(labels[row]), row);
  }
  for (auto& [label, number] : found) {
    names.push_back(labels[number]);
    number = std::ssize(names) - 1;
  }
  for (const std::string& label : labels)
    of_rows.push_back(label.empty() ? -1 : found.at(key(label)));
}

void Classes::require_classifier(const Path& source) const {
  constexpr std::size_t most = 1000;
  if (names.size() >= 2 && names.size() <= most) return;
  throw FileError(source, fmt::format("a classifier needs 2 to {} classes, and the labels have {}",
                                      most, names.size()));
}

Index first_label_row(const data::Table& labels, const Path& data, Index rows) {
  const bool only_words = std::ranges::all_of(labels.columns, &data::Table::Column::is_text);
  if (only_words && labels.rows() == rows + 1) return 1;
  if (labels.rows() != rows) {
    throw FileError(labels.source,
                    fmt::format("has {} rows, but {} has {}", labels.rows(), data.string(), rows));
  }
  return 0;
}

}  // namespace texelnet::io
