#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/account.h"
#include "core/error.h"
#include "core/matrix.h"

namespace texelnet::data {

/// A table as read. Nothing is wrong with a cell until someone asks for it as a number.
struct Table {
  struct Column {
    std::string name;           ///< empty without a header
    Index position = 0;         ///< in the file, where empty columns count too
    bool is_text = false;       ///< most of its cells are words
    bool is_row_names = false;  ///< the unnamed first column that R and pandas write
    std::string_view problem;   ///< why cells that look like numbers are not read as such
    std::string marker;         ///< what a cytometer's channel measures, if the file says so
  };

  std::filesystem::path source;
  std::vector<Column> columns;
  Matrix<float> values;      ///< NaN where a cell is no number
  std::vector<Index> lines;  ///< the line of each row; empty for a binary file
  /// A cell as it was typed; empty for a binary file.
  std::function<std::string_view(Index row, Index position)> typed;
  /// A number in double precision, where the file has more than `values` can hold.
  std::function<double(Index row, Index position)> precise;
  Index file_width = 0;  ///< with the empty columns
  /// Lines of nothing but separators are left out. This has the rows before each of them.
  std::vector<Index> gaps;
  Index picture_width = 0;         ///< if the file says that each row is a picture
  Index first_row = 0;             ///< in the file, if this is only a share of it
  bool is_fcs = false;             ///< the columns are a cytometer's channels
  std::string spillover;           ///< the text of an FCS file's spillover keyword
  Account account;                 ///< of the rows, with the header and the titles
  std::vector<std::string> notes;  ///< on rows that were left out, or taken as the header

  Index rows() const { return values.rows(); }
  bool has_header() const;

  /// By name: exactly, or else in any letter case.
  std::optional<Index> find(std::string_view name) const;

  /// The columns that measure a marker, in any letter case.
  std::vector<Index> with_marker(std::string_view marker) const;

  /// By name, or else by marker, or else by number from 1. Throws if there is none.
  Index column(std::string_view name_or_number) const;

  /// All but the row names and those in `left_out`.
  std::vector<Index> columns_except(const std::vector<std::string>& left_out) const;

  /// Throws at the first cell that is no finite number, with its line and column.
  Matrix<float> numbers(std::span<const Index> chosen) const;

  std::string text(Index row, Index column) const;

  /// With all the precision that the file has.
  double number(Index row, Index column) const;

  bool is_missing(Index row, Index column) const;

  /// A cell as a class's name. Throws if it is empty.
  std::string label(Index row, Index column) const;

  /// For messages: column 3 ("ash").
  std::string describe(Index column) const;

  /// Reads as "FILE: line 3, column 2: cause". By default, the cause is that it is no number.
  FileError bad_cell(Index row, Index column, std::string_view cause = {}) const;

  /// Empty unless every one of the columns has a name of its own.
  std::vector<std::string> names(std::span<const Index> chosen) const;
};

/// Whether a cell is empty, or says NA or the like.
bool marks_missing(std::string_view cell);

/// A label that is a number stays as it was typed, so that codes keep their zeros and dates their
/// digits. Only what differs from writer to writer goes: a plus, an exponent, a decimal comma, and
/// decimals after a whole number.
std::string numeric_label(std::string_view typed, double value);

/// A table of an array's values. One of three axes holds pictures.
Table array_table(Matrix<float> values, std::span<const Index> shape);

}  // namespace texelnet::data
