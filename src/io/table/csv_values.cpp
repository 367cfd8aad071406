#include "io/table/csv_values.h"

#include <algorithm>
#include <cmath>

#include "io/table/cell_numbers.h"

namespace texelnet::io {
namespace {

/// A point if some number needs it, or else a comma if some number needs that; otherwise 0.
char proven_decimal_mark(const CsvCells& cells, const CsvLayout& layout) {
  char mark = 0;
  for (const Index row : layout.data()) {
    for (const Index x : layout.number_columns()) {
      const char needed = needed_decimal_mark(cells(row, x));
      if (needed == '.') return needed;
      if (needed == ',') mark = needed;
    }
  }
  return mark;
}

/// What one column's cells tell of how to read them.
struct ColumnSpelling {
  Index words = 0;
  bool is_settled = false;       ///< some cell proves the decimal mark, or that none is grouped
  bool has_small_whole = false;  ///< from 1 to 999, as would stand beside "1.200" for thousands
  bool has_idle_zero = false;    ///< "1.200", which a program that writes "950" would cut to "1.2"
  char doubtful_mark = 0;
  std::string_view currency;
  bool mixes_currencies = false;

  void note(std::string_view cell, double value) {
    if (is_settled) return;
    if (std::ranges::none_of(cell, [](char c) { return c == '.' || c == ','; })) {
      is_settled = std::abs(value) >= 1000;
      has_small_whole |= value != 0 && std::isfinite(value);
    } else if (const char mark = ambiguous_mark(cell); mark != 0) {
      doubtful_mark = mark;
      has_idle_zero |= cell[cell.find(mark) + 3] == '0';
    } else {
      is_settled = true;
    }
  }

  void note_currency(std::string_view sign) {
    mixes_currencies |= !sign.empty() && !currency.empty() && sign != currency;
    if (!sign.empty()) currency = sign;
  }

  /// `mark` is what the file is read with, and `proven` what other cells need.
  bool is_ambiguous(char mark, char proven, char separator) const {
    if (is_settled || doubtful_mark == 0) return false;
    if (doubtful_mark == mark) return has_small_whole && (proven == 0 || has_idle_zero);
    // The mark would separate thousands. That needs proof, in a file of the usual separator for it.
    return proven == 0 || separator == (proven == '.' ? ';' : ',');
  }
};

char usual_decimal_mark(const CsvCells& cells, const CsvLayout& layout) {
  if (cells.separator() != ';') return '.';
  for (const Index row : layout.data()) {
    for (const Index x : layout.number_columns()) {
      if (ambiguous_mark(cells(row, x)) == '.') return '.';
    }
  }
  return ',';
}

}  // namespace

char read_csv_values(const CsvCells& cells, const CsvLayout& layout, char given_mark,
                     data::Table& table) {
  const char proven = given_mark != 0 ? given_mark : proven_decimal_mark(cells, layout);
  const char mark = proven != 0 ? proven : usual_decimal_mark(cells, layout);
  std::vector<ColumnSpelling> spellings(table.columns.size());
  table.values.reshape(std::ssize(layout.data()), std::ssize(spellings));
  for (Index y = 0; y < table.rows(); ++y) {
    for (Index x = 0; x < std::ssize(spellings); ++x) {
      const std::string_view cell = cells(layout.data()[y], table.columns[x].position);
      std::optional<double> value = parse_double(cell, mark);
      if (!value) {
        value = parse_cell(cell, mark);
        if (value) spellings[x].note_currency(currency_of(cell));
      }
      table.values(y, x) = float(value.value_or(NAN));
      if (value) spellings[x].note(cell, *value);
      if (!value && is_word_cell(cell)) ++spellings[x].words;
    }
  }
  for (Index x = 0; x < std::ssize(spellings); ++x) {
    const ColumnSpelling& spelling = spellings[x];
    data::Table::Column& column = table.columns[x];
    Index numbers = 0;
    for (Index y = 0; y < table.rows() && spelling.words > 0; ++y)
      numbers += std::isnan(table.values(y, x)) ? 0 : 1;
    column.is_text = spelling.words > 0 && (numbers == 0 || 2 * spelling.words > table.rows());
    const bool is_ambiguous =
        given_mark == 0 && spelling.is_ambiguous(mark, proven, cells.separator());
    if (!is_ambiguous && !spelling.mixes_currencies) continue;
    column.problem = is_ambiguous
                         ? "may have a decimal mark or a separator of thousands; give --decimal "
                           "point or --decimal comma"
                         : "is in another currency than other cells of the column";
    for (Index y = 0; y < table.rows(); ++y) {
      const std::string_view cell = cells(layout.data()[y], column.position);
      if (is_ambiguous ? ambiguous_mark(cell) != 0 : currency_of(cell) == spelling.currency)
        table.values(y, x) = NAN;
    }
  }
  return mark;
}

}  // namespace texelnet::io
