#include "data/table.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <set>

#include "core/strings.h"

namespace texelnet::data {

bool Table::has_header() const {
  return std::ranges::any_of(columns, [](const Column& column) { return !column.name.empty(); });
}

std::optional<Index> Table::find(std::string_view name) const {
  auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) {
    found = std::ranges::find(columns, lower_case(name),
                              [](const Column& column) { return lower_case(column.name); });
  }
  if (found == columns.end()) return {};
  return found - columns.begin();
}

Index Table::column(std::string_view name_or_number) const {
  if (const std::optional<Index> named = find(name_or_number)) return *named;
  Index number = 0;
  const char* end = name_or_number.data() + name_or_number.size();
  if (std::from_chars(name_or_number.data(), end, number).ptr != end || number < 1 ||
      number > std::ssize(columns)) {
    throw FileError(source, "there is no column " + excerpt(name_or_number));
  }
  return number - 1;
}

std::vector<Index> Table::columns_except(const std::vector<std::string>& left_out) const {
  std::vector<Index> chosen;
  for (Index i = 0; i < std::ssize(columns); ++i) {
    if (!columns[i].is_row_names) chosen.push_back(i);
  }
  for (const std::string& name : left_out) std::erase(chosen, column(name));
  return chosen;
}

Matrix<float> Table::numbers(std::span<const Index> chosen) const {
  Matrix<float> result(rows(), std::ssize(chosen));
  for (Index row = 0; row < rows(); ++row) {
    for (Index i = 0; i < result.columns(); ++i) {
      result(row, i) = values(row, chosen[i]);
      if (!std::isfinite(result(row, i))) throw bad_cell(row, chosen[i]);
    }
  }
  return result;
}

std::string Table::text(Index row, Index column) const {
  if (!typed) return fmt::format("{}", values(row, column));
  return std::string(typed(row, columns[column].position));
}

bool Table::is_missing(Index row, Index column) const {
  if (!std::isnan(values(row, column))) return false;
  constexpr std::array marks{"", "na", "nan", "-nan", "n/a", "#n/a", "null", "?"};
  return std::ranges::count(marks, lower_case(text(row, column))) > 0;
}

std::string Table::label(Index row, Index column) const {
  if (std::isfinite(values(row, column))) return fmt::format("{}", values(row, column));
  if (!columns[column].is_text || text(row, column).empty()) throw bad_cell(row, column);
  return text(row, column);
}

std::string Table::describe(Index column) const {
  const std::string& name = columns[column].name;
  return fmt::format("column {}{}", columns[column].position + 1,
                     name.empty() ? "" : " (" + excerpt(name) + ")");
}

FileError Table::bad_cell(Index row, Index column, std::string_view cause) const {
  const std::string cell = text(row, column);
  std::string said = fmt::format("{} {}", excerpt(cell), cause);
  if (cause.empty()) {
    said = cell.empty() ? "the cell is empty" : excerpt(cell) + " is not a finite number";
    if (cell.find(',') != std::string::npos) {
      said += "; use one decimal mark, and no thousands separators";
    }
  }
  return {source,
          fmt::format("{} {}, {}: {}", lines.empty() ? "row" : "line",
                      lines.empty() ? first_row + row + 1 : lines[row], describe(column), said)};
}

std::vector<std::string> Table::names(std::span<const Index> chosen) const {
  std::vector<std::string> all;
  for (const Index column : chosen) all.push_back(columns[column].name);
  const std::set distinct(all.begin(), all.end());
  if (distinct.size() < all.size() || distinct.contains("")) all.clear();
  return all;
}

Table array_table(Matrix<float> values, std::span<const Index> shape) {
  Table table{.values = std::move(values)};
  table.columns.resize(table.values.columns());
  table.file_width = table.values.columns();
  for (Index x = 0; x < table.file_width; ++x) table.columns[x].position = x;
  if (shape.size() == 3) table.picture_width = shape[2];
  return table;
}

}  // namespace texelnet::data
