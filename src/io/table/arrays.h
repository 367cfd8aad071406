#pragma once

#include "core/ranks.h"
#include "io/file/numbers.h"
#include "io/table/table_file.h"

/// What .npy and IDX files have in common: a header, and then plain numbers. The first axis gives
/// the rows, and the others are flattened.
namespace texelnet::io {

struct ArrayLayout {
  const NumberType* type = nullptr;
  std::vector<Index> shape;
  std::size_t start = 0;  ///< of the numbers
  bool big_endian = false, by_columns = false;
};

data::Table decode_array(const ArrayLayout& layout, std::string bytes);

/// Reads no more of the file than a share of its rows, and sets `all_rows`. Nothing, unless the
/// file is such an array, stored row by row.
std::optional<data::Table> read_array_share(const Path& path, Share share, Index& all_rows);

/// Throws if a share of so many rows would be empty.
void require_rows_for_all(Index rows, Share share);

}  // namespace texelnet::io
