#pragma once

#include "io/table/cell_numbers.h"
#include "io/table/table_file.h"

namespace texelnet::io {

/// Reads a table as spreadsheets, R, pandas and NumPy write it; docs/files.md has the rules.
data::Table decode_csv(std::string_view text, const TableFormat& format = {});

/// Text is quoted, and kept from being read as a formula.
std::string encode_csv(const Matrix<float>& values, const std::vector<std::string>& header,
                       const std::vector<std::string_view>& labels, char separator);

/// The same treatment for one cell.
std::string csv_cell(std::string_view text, char separator = ',');

}  // namespace texelnet::io
