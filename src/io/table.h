#pragma once

#include <optional>
#include <vector>

#include "core/matrix.h"
#include "io/files.h"

namespace texelnet::io {

/// A table as read. Nothing is wrong with a cell until someone asks for it as a number.
struct Table {
  struct Column {
    std::string name;                ///< empty without a header
    std::vector<std::string> cells;  ///< as typed; kept only if some cell is no number
    bool is_text = false;            ///< most of its cells are words
    bool is_row_names = false;       ///< the unnamed first column that R and pandas write
  };

  Path source;
  std::vector<Column> columns;
  Matrix<float> values;      ///< NaN where a cell is no number
  std::vector<Index> lines;  ///< the line of each row; empty for a binary file

  Index rows() const { return values.rows(); }
  bool has_header() const;

  /// By name: exactly, or else in any letter case.
  std::optional<Index> find(std::string_view name) const;

  /// By name, or else by number from 1. Throws if there is none.
  Index column(std::string_view name_or_number) const;

  /// All but the row names and those in `left_out`.
  std::vector<Index> columns_except(const std::vector<std::string>& left_out) const;

  /// Throws at the first cell that is no finite number, with its line and column.
  Matrix<float> numbers(std::span<const Index> chosen) const;

  /// A cell as text. Throws if it is empty.
  std::string label(Index row, Index column) const;

  /// For messages: column 3 ("ash").
  std::string describe(Index column) const;
};

/// Reads .npy by its extension, and anything else as delimited text.
Table read_table(const Path& path);

/// Throws `UsageError` unless the extension is .csv, .tsv or .npy.
void require_table_extension(const Path& path);

/// Text files get `header` as their first line, unless it is empty, and `labels`, if there are
/// any, as their first column.
void write_table(const Path& path, const Matrix<float>& values,
                 const std::vector<std::string>& header = {},
                 const std::vector<std::string_view>& labels = {});

}  // namespace texelnet::io
