#pragma once

#include "core/account.h"
#include "io/table/csv_cells.h"
#include "io/table/table_format.h"

namespace texelnet::io {

/// Tells titles, comments, the header and a row of totals from the data, by what most rows look
/// like. Throws if that is unclear, or if a row of data has another width than the rest.
class CsvLayout {
 public:
  CsvLayout(const CsvCells& cells, TableFormat::Header header);

  Index width() const { return width_; }
  const std::vector<Index>& data() const { return data_; }
  const std::vector<Index>& number_columns() const { return number_columns_; }
  bool has_header() const { return header_ >= 0; }

  /// Empty without a header.
  std::string_view name(Index column) const;

  /// The line after the headings.
  Index first_line() const { return data_.front() == 0 ? 1 : cells_.line(data_.front() - 1) + 1; }

  /// What became of each row, and what a user should know of that.
  const Account& account() const { return account_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void find_number_columns();
  Index count(Index row, bool (*test)(std::string_view)) const;
  Index filled(Index row) const;
  bool is_comment(Index row) const;
  bool is_heading(Index row) const;
  bool is_wide_enough(Index row) const;
  Index find_header();
  void settle_first_row(TableFormat::Header header);
  void leave_out_totals();
  void leave_out(Index row, const char* kind);
  void require_width(Index row) const;
  void require_row_names() const;
  Index header_shift() const;

  const CsvCells& cells_;
  Index width_, header_ = -1;
  bool starts_with_numbers_ = false;  ///< in the rows that are no comments
  std::vector<Index> number_columns_, data_;
  Account account_;
  std::vector<std::string> notes_;
};

}  // namespace texelnet::io
