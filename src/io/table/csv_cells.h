#pragma once

#include <string>
#include <vector>

#include "core/portable.h"

namespace texelnet::io {

/// Delimited text, cut into trimmed and unquoted cells. Empty rows are left out.
class CsvCells {
 public:
  /// Finds the separator: a tab, semicolon, bar, comma or run of spaces, or what Excel's line
  /// "sep=" names.
  static CsvCells parse(std::string_view text);

  char separator() const { return separator_; }
  Index rows() const { return std::ssize(rows_); }
  Index line(Index row) const { return rows_[row].line; }
  Index width(Index row) const { return rows_[row].end - first_cell(row); }

  /// The lines that held separators and nothing else.
  const std::vector<Index>& separator_only_lines() const { return separator_only_lines_; }

  /// The width of most rows.
  Index commonest_width() const;

  /// Empty past the end of the row.
  std::string_view operator()(Index row, Index column) const;

 private:
  struct Row {
    Index end, line;
  };

  CsvCells(std::string_view text, char separator, Index first_line);
  Index first_cell(Index row) const { return row == 0 ? 0 : rows_[row - 1].end; }
  void add_cell(std::string_view cell);
  void end_row();

  char separator_;
  Index line_;
  std::string text_;                    ///< all cells, end to end
  std::vector<std::size_t> starts_{0};  ///< of each cell in `text_`, and then its end
  std::vector<Row> rows_;
  std::vector<Index> separator_only_lines_;
};

}  // namespace texelnet::io
