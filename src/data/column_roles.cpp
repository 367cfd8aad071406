#include "data/column_roles.h"

#include <cmath>
#include <set>
#include <unordered_map>

#include "core/strings.h"
#include "data/cytometry.h"

namespace texelnet::data {
namespace {

bool is_unique(const data::Table& table, Index column) {
  std::set<std::string> seen;
  for (Index row = 0; row < table.rows(); ++row) {
    if (!seen.insert(table.text(row, column)).second) return false;
  }
  return true;
}

}  // namespace

bool is_named_label(const Table& table, Index column) {
  const std::string name = lower_case(table.columns[column].name);
  return name == "label" || name == "class";
}

bool holds_words(const data::Table& table, Index column) {
  if (!table.columns[column].is_text) return false;
  for (Index row = 0; row < table.rows(); ++row) {
    if (std::isnan(table.values(row, column)) && !table.is_missing(row, column)) return true;
  }
  return false;
}

std::vector<Index> model_columns(const Table& table, const std::vector<std::string>& names) {
  std::unordered_map<std::string, Index> exact;
  std::unordered_map<std::string, Index> in_any_case;
  for (Index column = 0; column < std::ssize(table.columns); ++column) {
    exact.emplace(table.columns[column].name, column);
    in_any_case.emplace(lower_case(table.columns[column].name), column);
  }
  std::vector<Index> columns;
  for (const std::string& name : names) {
    // A stored name may have kept a no-break space at its end.
    const auto column = in_any_case.find(lower_case(trim_unicode(name)));
    if (column == in_any_case.end())
      throw FileError(table.source, "the model needs a column " + excerpt(name));
    columns.push_back(exact.contains(name) ? exact[name] : column->second);
  }
  return columns;
}

ColumnRoles select_columns(const Table& table, const ColumnChoice& choice, bool wants_label,
                           std::span<const Index> reserved) {
  std::vector<Index> numbers;
  numbers.reserve(choice.inputs.size());
  for (const std::string& name : choice.inputs) numbers.push_back(table.column(name));
  return select_other_columns(table, choice, wants_label, std::move(numbers), reserved);
}

ColumnRoles select_other_columns(const Table& table, const ColumnChoice& choice, bool wants_label,
                                 std::vector<Index> numbers, std::span<const Index> reserved) {
  const bool numbers_are_given = !numbers.empty();
  ColumnRoles roles{std::move(numbers)};
  std::vector<bool> taken(table.columns.size());
  for (const Index column : roles.numbers) taken[column] = true;
  for (const Index column : reserved) taken[column] = true;
  for (const std::string& name : choice.ignored) taken[table.column(name)] = true;
  if (!choice.id.empty()) taken[*(roles.id = table.column(choice.id))] = true;
  if (!choice.label.empty()) taken[*(roles.label = table.column(choice.label))] = true;

  std::string no_markers;
  for (Index column = 0; column < std::ssize(taken) && table.is_fcs; ++column) {
    if (taken[column] || is_marker_channel(table.columns[column].name)) continue;
    taken[column] = true;
    no_markers += ", " + table.columns[column].name;
  }
  if (!no_markers.empty() && !numbers_are_given)
    roles.notes.push_back("channels that measure no marker are left out: " + no_markers.substr(2));

  bool has_named_label = false;
  for (Index column = 0; column < std::ssize(taken); ++column) {
    has_named_label = has_named_label || (!taken[column] && is_named_label(table, column));
  }
  for (Index column = 0; column < std::ssize(taken); ++column) {
    if (taken[column]) continue;
    const bool named_id = lower_case(table.columns[column].name) == "id";
    const bool named_label = is_named_label(table, column);
    const bool words = holds_words(table, column);
    if (table.columns[column].is_row_names) {
      roles.id = roles.id.value_or(column);
    } else if (!roles.id && !named_label && (named_id || (words && is_unique(table, column)))) {
      roles.id = column;
      roles.notes.push_back(table.describe(column) + " names the rows");
    } else if (wants_label && !roles.label && (has_named_label ? named_label : words)) {
      roles.label = column;
      roles.notes.push_back(table.describe(column) + " gives the labels");
    } else if (words || named_id || named_label) {
      roles.notes.push_back(table.describe(column) + " is left out");
    } else if (!numbers_are_given) {
      roles.numbers.push_back(column);
    } else {
      ++roles.other_numbers;
    }
  }
  if (roles.numbers.empty()) throw FileError(table.source, "no column holds numbers");
  return roles;
}

}  // namespace texelnet::data
