#include "io/table/csv.h"

#include <csv.h>
#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "core/error.h"
#include "io/table/csv_cells.h"

namespace texelnet::io {
namespace {

bool looks_numeric(std::string_view text) {
  return parse_number(text, '.') || parse_number(text, ',');
}

bool is_word(std::string_view text) {
  return !text.empty() && text != "NA" && !looks_numeric(text);
}

/// A comma, if some number needs it and none has a point. Outside a file with semicolons, "1,234"
/// is no evidence: it may be a thousand and more.
char decimal_mark(const CsvCells& cells, const std::vector<Index>& rows) {
  bool needs_comma = false;
  for (const Index row : rows) {
    for (Index column = 0; column < cells.width(row); ++column) {
      const std::string_view cell = cells(row, column);
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string_view::npos || !parse_number(cell, cell[mark])) continue;
      if (cell[mark] == '.') return '.';
      needs_comma |= cells.separator() == ';' || cell.size() - mark != 4 || cell[0] == '0';
    }
  }
  return needs_comma ? ',' : '.';
}

/// Tells titles, comments and the header from the data, by what most rows look like.
class Layout {
 public:
  explicit Layout(const CsvCells& cells) : cells_(cells), width_(cells.commonest_width()) {
    if (width_ == 0) throw Error("the table has no rows");
    find_number_columns();
    Index row = 0;
    for (; row < cells.rows() && is_heading(row); ++row) {
      // The fullest row is the header: a title comes before it, and a row of units after.
      const bool wide_enough = cells.width(row) >= width_ - 1 && 2 * filled(row) >= width_;
      if (wide_enough && (!has_header() || filled(row) > filled(header_))) header_ = row;
    }
    for (; row < cells.rows(); ++row) {
      if (cells(row, 0).starts_with('#') && count(row, looks_numeric) == 0) continue;
      require_width(row);
      data_.push_back(row);
    }
    if (data_.empty()) throw Error("the table has no rows");
  }

  Index width() const { return width_; }
  const std::vector<Index>& data() const { return data_; }
  bool has_header() const { return header_ >= 0; }

  /// The line after the headings.
  Index first_line() const { return data_.front() == 0 ? 1 : cells_.line(data_.front() - 1) + 1; }

  std::string_view name(Index column) const {
    if (!has_header()) return {};
    // R's write.table puts no name above its row names.
    const Index missing = cells_.width(header_) == width_ - 1 && last_column_used() ? 1 : 0;
    if (column < missing) return {};
    const std::string_view cell = cells_(header_, column - missing);
    return column == 0 && cell.starts_with("# ") ? cell.substr(2) : cell;  // as NumPy writes it
  }

 private:
  /// By the last rows, which are past any title.
  void find_number_columns() {
    for (Index column = 0; column < width_; ++column) {
      Index balance = 0;
      bool any = false;
      for (Index row = std::max<Index>(cells_.rows() - 100, 0); row < cells_.rows(); ++row) {
        if (cells_.width(row) != width_) continue;
        const bool numeric = looks_numeric(cells_(row, column));
        any |= numeric;
        if (any) balance += numeric ? 1 : -Index(is_word(cells_(row, column)));
      }
      if (any && balance >= 0) number_columns_.push_back(column);
    }
  }

  Index count(Index row, bool (*test)(std::string_view)) const {
    return std::ranges::count_if(number_columns_, [&](Index x) { return test(cells_(row, x)); });
  }

  bool last_column_used() const { return !cells_(data_.front(), width_ - 1).empty(); }

  bool is_heading(Index row) const {
    if (row == 0 && is_pandas_header()) return true;
    if (number_columns_.empty()) return row == 0 && cells_.rows() == 1;
    const Index numbers = count(row, looks_numeric);
    if (numbers > 0) return count(row, is_word) > numbers;
    bool has_word = false;
    for (Index x = 0; x < cells_.width(row); ++x) has_word |= is_word(cells_(row, x));
    return has_word;
  }

  Index filled(Index row) const {
    Index cells = 0;
    for (Index x = 0; x < cells_.width(row); ++x) cells += cells_(row, x).empty() ? 0 : 1;
    return cells;
  }

  /// ",0,1,2": a frame whose columns have no names.
  bool is_pandas_header() const {
    for (Index x = 1; x < width_; ++x) {
      if (cells_(0, x) != std::to_string(x - 1)) return false;
    }
    return width_ > 1 && cells_(0, 0).empty();
  }

  void require_width(Index row) const {
    bool fits = cells_.width(row) >= width_;
    for (Index x = width_; x < cells_.width(row); ++x) fits &= cells_(row, x).empty();
    if (!fits) {
      throw Error(fmt::format("line {} has {} cells, where other rows have {}", cells_.line(row),
                              cells_.width(row), width_));
    }
  }

  const CsvCells& cells_;
  Index width_, header_ = -1;
  std::vector<Index> number_columns_, data_;
};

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

data::Table decode_csv(std::string_view text) {
  const auto owner = std::make_shared<const CsvCells>(CsvCells::parse(text));
  const CsvCells& cells = *owner;
  const Layout layout(cells);
  const std::vector<Index>& rows = layout.data();
  const char mark = decimal_mark(cells, rows);

  std::vector<Index> used;  // Spreadsheets leave empty columns at both sides.
  for (Index x = 0; x < layout.width(); ++x) {
    const auto filled = [&](Index row) { return !cells(row, x).empty(); };
    if (!layout.name(x).empty() || std::ranges::any_of(rows, filled)) used.push_back(x);
  }

  data::Table table{.columns = std::vector<data::Table::Column>(used.size()),
                    .values = {std::ssize(rows), std::ssize(used)}};
  std::vector<bool> all_finite(used.size(), true);
  for (Index y = 0; y < table.rows(); ++y) {
    table.lines.push_back(cells.line(rows[y]));
    for (Index x = 0; x < std::ssize(used); ++x) {
      table.values(y, x) = parse_number(cells(rows[y], used[x]), mark).value_or(NAN);
      if (!std::isfinite(table.values(y, x))) all_finite[x] = false;
    }
  }
  for (Index x = 0; x < std::ssize(used); ++x) {
    data::Table::Column& column = table.columns[x];
    column.name = layout.name(used[x]);
    column.is_row_names = x == 0 && layout.has_header() && column.name.empty();
    column.position = used[x];
    const auto has_word = [&](Index row) { return is_word(cells(row, used[x])); };
    column.is_text = !all_finite[x] && 2 * std::ranges::count_if(rows, has_word) > table.rows();
  }
  table.typed = [owner, rows](Index row, Index position) { return (*owner)(rows[row], position); };
  table.precise = [typed = table.typed, mark](Index row, Index position) {
    return parse_double(typed(row, position), mark).value_or(NAN);
  };
  table.file_width = layout.width();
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
