#pragma once

#include <string>
#include <vector>

#include "core/portable.h"

namespace texelnet::io {

/// Delimited UTF-8 text, cut into trimmed and unquoted cells. Empty rows are left out.
class CsvCells {
 public:
  /// With a `separator` of 0 it is found: a tab, semicolon, bar, comma or run of spaces, or what
  /// Excel's line "sep=" names.
  static CsvCells parse(std::string_view text, char separator);

  char separator() const { return separator_; }
  Index rows() const { return std::ssize(rows_); }
  Index line(Index row) const { return rows_[row].line; }
  Index width(Index row) const { return rows_[row].end - first_cell(row); }

  /// The lines that held separators and nothing else.
  const std::vector<Index>& separator_only_lines() const { return separator_only_lines_; }

  /// Whether the row starts with a "#" that is not part of a spreadsheet's "#N/A" or "#DIV/0!".
  bool starts_as_comment(Index row) const;

  /// The width of most rows.
  Index commonest_width() const;

  /// Empty past the end of the row.
  std::string_view operator()(Index row, Index column) const;

 private:
  struct Row {
    Index end, line;
  };

  CsvCells(std::string_view text, char separator, Index first_line);
  static char find_separator(std::string_view text);
  void require_closed_quotes() const;
  Index first_cell(Index row) const { return row == 0 ? 0 : rows_[row - 1].end; }
  void add_cell(std::string_view cell);
  void end_row();

  char separator_;
  Index line_;              ///< on which the current row starts
  bool is_in_row_ = false;  ///< past a line's end, which only a quote allows
  std::vector<Index> rows_of_many_lines_;
  std::string text_;                    ///< all cells, end to end
  std::vector<std::size_t> starts_{0};  ///< of each cell in `text_`, and then its end
  std::vector<Row> rows_;
  std::vector<Index> separator_only_lines_;
};

}  // namespace texelnet::io
