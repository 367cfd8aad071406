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

std::vector<Index> Table::with_marker(std::string_view marker) const {
  std::vector<Index> found;
  const std::string wanted = lower_case(marker);
  for (Index x = 0; x < std::ssize(columns) && is_fcs && !wanted.empty(); ++x) {
    if (lower_case(columns[x].marker) == wanted) found.push_back(x);
  }
  return found;
}

Index Table::column(std::string_view name_or_number) const {
  if (const std::optional<Index> named = find(name_or_number)) return *named;
  const std::vector<Index> marked = with_marker(name_or_number);
  if (marked.size() == 1) return marked[0];
  if (marked.size() > 1) {
    throw FileError(source,
                    fmt::format("both {} and {} measure {}; give the name of the channel",
                                describe(marked[0]), describe(marked[1]), excerpt(name_or_number)));
  }
  Index number = 0;
  const char* end = name_or_number.data() + name_or_number.size();
  if (std::from_chars(name_or_number.data(), end, number).ptr != end || number < 1 ||
      number > std::ssize(columns)) {
    std::string cause = "there is no column " + excerpt(name_or_number);
    for (Index x = 0; x < std::ssize(columns) && is_fcs; ++x) {
      cause += (x == 0 ? "; the channels are " : ", ") + columns[x].name;
      if (!columns[x].marker.empty()) cause += " (" + columns[x].marker + ")";
    }
    throw FileError(source, cause);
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
  if (typed) return std::string(typed(row, columns[column].position));
  const double exact = number(row, column);
  return exact == values(row, column) && exact != std::round(exact)
             ? fmt::format("{}", values(row, column))
             : fmt::format("{}", exact);
}

double Table::number(Index row, Index column) const {
  const float value = values(row, column);
  return precise && !std::isnan(value) ? precise(row, columns[column].position) : value;
}

bool Table::is_missing(Index row, Index column) const {
  return std::isnan(values(row, column)) && marks_missing(text(row, column));
}

std::string Table::label(Index row, Index column) const {
  std::string cell = text(row, column);
  if (std::isfinite(values(row, column))) return numeric_label(cell, number(row, column));
  const bool may_be_text = columns[column].is_text || !columns[column].problem.empty();
  if (!may_be_text || cell.empty()) throw bad_cell(row, column);
  return cell;
}

std::string Table::describe(Index column) const {
  const std::string& name = columns[column].name;
  return fmt::format("column {}{}", columns[column].position + 1,
                     name.empty() ? "" : " (" + excerpt(name) + ")");
}

FileError Table::bad_cell(Index row, Index column, std::string_view cause) const {
  const std::string cell = text(row, column);
  if (cause.empty() && cell.find_first_of("0123456789") != std::string::npos)
    cause = columns[column].problem;
  std::string said = fmt::format("{} {}", excerpt(cell), cause);
  if (cause.empty()) {
    said = cell.empty() ? "the cell is empty" : excerpt(cell) + " is not a finite number";
    if (cell.find(',') != std::string::npos) said += "; use one decimal mark throughout";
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

bool marks_missing(std::string_view cell) {
  constexpr std::array marks{"", "na", "nan", "-nan", "n/a", "#n/a", "<na>", "null", "?"};
  return cell.size() <= 4 && std::ranges::count(marks, lower_case(cell)) > 0;
}

std::string numeric_label(std::string_view typed, double value) {
  if (typed.starts_with('+')) typed.remove_prefix(1);
  std::string label(typed);
  if (typed.find_first_not_of("0123456789.,eE+-") != std::string_view::npos) return label;
  const std::size_t exponent = typed.find_first_of("eE");
  const bool has_mark = typed.find_first_of(".,") != std::string_view::npos;
  // "1E5" may be a code, but no program writes an exponent so.
  const bool has_exponent =
      exponent != std::string_view::npos &&
      (has_mark || typed.find_first_of("+-", exponent) != std::string_view::npos);
  if (has_exponent || (has_mark && value == std::round(value))) return fmt::format("{}", value);
  if (label.find('.') == std::string::npos) std::ranges::replace(label, ',', '.');
  return label;
}

Table array_table(Matrix<float> values, std::span<const Index> shape) {
  Table table{.values = std::move(values)};
  table.columns.resize(table.values.columns());
  table.file_width = table.values.columns();
  table.account = {table.rows(), table.rows()};
  for (Index x = 0; x < table.file_width; ++x) table.columns[x].position = x;
  if (shape.size() == 3) table.picture_width = shape[2];
  return table;
}

}  // namespace texelnet::data
