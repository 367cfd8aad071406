#include "io/table.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/strings.h"
#include "io/csv.h"
#include "io/npy.h"

namespace texelnet::io {
namespace {

FileError bad_cell(const Table& table, Index row, Index column) {
  const std::vector<std::string>& cells = table.columns[column].cells;
  const std::string text =
      cells.empty() ? fmt::format("{}", table.values(row, column)) : cells[row];
  const std::string place = table.lines.empty() ? fmt::format("row {}", row + 1)
                                                : fmt::format("line {}", table.lines[row]);
  const bool has_comma = text.find(',') != std::string::npos;
  return {
      table.source,
      fmt::format("{}, {}: {}{}", place, table.describe(column),
                  text.empty() ? "the cell is empty" : excerpt(text) + " is not a finite number",
                  has_comma ? "; use one decimal mark, and no thousands separators" : "")};
}

}  // namespace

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
      if (!std::isfinite(result(row, i))) throw bad_cell(*this, row, chosen[i]);
    }
  }
  return result;
}

std::string Table::label(Index row, Index column) const {
  if (std::isfinite(values(row, column))) return fmt::format("{}", values(row, column));
  if (!columns[column].is_text || columns[column].cells[row].empty()) {
    throw bad_cell(*this, row, column);
  }
  return columns[column].cells[row];
}

std::string Table::describe(Index column) const {
  const std::string& name = columns[column].name;
  return fmt::format("column {}{}", column + 1, name.empty() ? "" : " (" + excerpt(name) + ")");
}

Table read_table(const Path& path) {
  return blaming(path, [&] {
    Table table;
    if (extension(path) == ".npy") {
      table.values = decode_npy(read_file(path));
      table.columns.resize(table.values.columns());
    } else {
      table = decode_csv(read_file(path));
    }
    table.source = path;
    return table;
  });
}

void require_table_extension(const Path& path) {
  if (const std::string ending = extension(path);
      ending != ".csv" && ending != ".tsv" && ending != ".npy") {
    throw UsageError(path.string() + ": the name must end in .csv, .tsv or .npy");
  }
}

void write_table(const Path& path, const Matrix<float>& values,
                 const std::vector<std::string>& header,
                 const std::vector<std::string_view>& labels) {
  require_table_extension(path);
  const std::string ending = extension(path);
  write_file(path, ending == ".npy"
                       ? encode_npy(values)
                       : encode_csv(values, header, labels, ending == ".tsv" ? '\t' : ','));
}

}  // namespace texelnet::io
