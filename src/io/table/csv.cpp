#include "io/table/csv.h"

#include <csv.h>
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "io/table/csv_values.h"

namespace texelnet::io {

data::Table decode_csv(std::string_view text, const TableFormat& format) {
  const auto owner =
      std::make_shared<const CsvCells>(CsvCells::parse(text, format.separator_character()));
  const CsvCells& cells = *owner;
  const CsvLayout layout(cells, format.header());
  const std::vector<Index>& rows = layout.data();

  data::Table table{
      .file_width = layout.width(), .account = layout.account(), .notes = layout.notes()};
  for (Index x = 0; x < layout.width(); ++x) {
    // Spreadsheets leave empty columns at both sides.
    const std::string_view name = layout.name(x);
    if (name.empty() && std::ranges::all_of(rows, [&](Index row) { return cells(row, x).empty(); }))
      continue;
    table.columns.push_back(
        {.name = std::string(name),
         .position = x,
         .is_row_names = table.columns.empty() && layout.has_header() && name.empty()});
  }
  const char mark = read_csv_values(cells, layout, format.decimal_mark(), table);
  for (const Index row : rows) table.lines.push_back(cells.line(row));
  table.typed = [owner, rows](Index row, Index position) { return (*owner)(rows[row], position); };
  table.precise = [typed = table.typed, mark](Index row, Index position) {
    return parse_cell(typed(row, position), mark).value_or(NAN);
  };
  for (const Index line : cells.separator_only_lines()) {
    if (line < layout.first_line()) continue;
    table.gaps.push_back(std::ranges::lower_bound(table.lines, line) - table.lines.begin());
  }
  return table;
}

std::string csv_cell(std::string_view text, char separator) {
  const bool like_formula = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text, '.');
  std::string cell = fmt::format("{}{}", like_formula ? "'" : "", text);
  if (cell.find_first_of(std::string{separator, ';', '"', '\r', '\n'}) == std::string::npos) {
    return cell;
  }
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return quoted;
}

std::string encode_csv(const Matrix<float>& values, const std::vector<std::string>& header,
                       const std::vector<std::string_view>& labels, char separator) {
  std::string text;
  for (const std::string& name : header) text += csv_cell(name, separator) + separator;
  if (!header.empty()) text.back() = '\n';
  for (Index row = 0; row < values.rows(); ++row) {
    if (!labels.empty()) text += csv_cell(labels[row], separator) + separator;
    for (const float value : values.row(row)) {
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
      text += separator;
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace texelnet::io
