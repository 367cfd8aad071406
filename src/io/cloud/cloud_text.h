#pragma once

#include <fmt/core.h>

#include <charconv>

#include "core/error.h"
#include "io/file/lines.h"
#include "io/table/cell_numbers.h"

/// What the readers of point clouds share.
namespace texelnet::io {

/// With a decimal point or comma.
inline std::optional<double> parse_coordinate(std::string_view word) {
  const char mark = word.find(',') == std::string_view::npos ? '.' : ',';
  const bool has_typeset_minus = word.starts_with("\u2212");
  return has_typeset_minus ? parse_cell(word, mark) : parse_double(word, mark);
}

/// Cell number `column` of a line, from 0.
inline double coordinate(std::span<const std::string_view> cells, Index column, Index line) {
  if (column >= std::ssize(cells)) throw Error(fmt::format("line {} is cut off", line));
  if (const std::optional<double> value = parse_coordinate(cells[column])) return *value;
  throw Error(
      fmt::format("line {}, column {}: {} is no number", line, column + 1, excerpt(cells[column])));
}

/// A size in a header, up to 2³¹ - 1.
inline Index header_count(std::string_view word) {
  int value = -1;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, value).ptr != end || value < 0) {
    throw Error(fmt::format("the header is damaged: {} is no count", excerpt(word)));
  }
  return value;
}

/// Throws unless `count` records of at least `size` bytes fit into `data`.
inline void require_records(std::string_view data, Index count, Index size) {
  if (count > std::ssize(data) / std::max<Index>(size, 1)) {
    throw Error(fmt::format("the file is cut off: it promises {} records", count));
  }
}

/// 0, 1 or 2 for x, y or z; else -1.
inline int axis_named(std::string_view name) {
  return name.size() == 1 ? int(std::string_view("xyz").find(lower_case(name))) : -1;
}

}  // namespace texelnet::io
