#pragma once

#include "data/table.h"
#include "io/table/csv_layout.h"

namespace texelnet::io {

/// Fills the values of a table whose columns are laid out, and says which columns hold text. A
/// column whose numbers could be read in two ways gets NaN and a `problem`, which matters only if
/// it is used. Returns the decimal mark, which is found if `given_mark` is 0.
char read_csv_values(const CsvCells& cells, const CsvLayout& layout, char given_mark,
                     data::Table& table);

}  // namespace texelnet::io
