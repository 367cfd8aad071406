#pragma once

#include <span>

#include "io/table/csv_cells.h"

namespace texelnet::io {

enum class FirstRow { data, header, unclear };

/// Whether the first of the `rows` names the columns with numbers, such as years, wavelengths or
/// pandas' 0, 1, 2. It must look like a list of names, and unlike the other rows.
FirstRow judge_first_row(const CsvCells& cells, std::span<const Index> rows,
                         std::span<const Index> number_columns);

}  // namespace texelnet::io
