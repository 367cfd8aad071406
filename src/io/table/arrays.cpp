#include "io/table/arrays.h"

#include <fmt/core.h>

#include <utility>

#include "io/table/idx.h"
#include "io/table/npy.h"

namespace texelnet::io {

data::Table decode_array(const ArrayLayout& layout, std::string bytes) {
  const auto& [type, shape, start, big_endian, by_columns] = layout;
  const auto size = Index(bytes.size() - start);
  if (array_bytes(shape, *type) != size)
    throw Error("the file is cut off, or its shape is damaged");
  if (shape.empty() || size == 0) throw Error("the array has no rows");
  if (by_columns && shape.size() > 2) {
    throw Error("an array of more than two axes must be in C order; use numpy.ascontiguousarray");
  }

  char* data = &bytes[start];
  if (big_endian) swap_bytes({data, std::size_t(size)}, *type);
  Matrix<float> values(shape[0], size / type->bytes / shape[0]);
  if (!by_columns) type->to_floats(data, values.values());
  std::vector<float> column(by_columns ? values.rows() : 0);
  for (Index x = 0; x < values.columns() && by_columns; ++x) {
    type->to_floats(data + x * values.rows() * type->bytes, column);
    for (Index y = 0; y < values.rows(); ++y) values(y, x) = column[y];
  }
  const Index down = by_columns ? 1 : values.columns();
  const Index across = by_columns ? values.rows() : 1;
  data::Table table = data::array_table(std::move(values), shape);
  if (type->bytes >= 4 && type->name != "f4" && type->name != "\x0d") {
    table.precise = [layout, down, across, kept = std::move(bytes)](Index y, Index x) {
      return layout.type->to_double(
          &kept[layout.start + (y * down + x * across) * layout.type->bytes]);
    };
  }
  return table;
}

std::optional<data::Table> read_array_share(const Path& path, Share share, Index& all_rows) {
  constexpr Index longest_header = 1 << 17;
  const std::string head = read_unzipped(path, 0, longest_header);
  if (!looks_like_npy(head) && !looks_like_idx(head)) return {};
  ArrayLayout layout = looks_like_npy(head) ? npy_layout(head) : idx_layout(head);
  const Index bytes = array_bytes(layout.shape, *layout.type);
  if (layout.by_columns || layout.shape.empty() || bytes <= 0 || bytes > Index{1} << 48) return {};

  all_rows = layout.shape[0];
  require_rows_for_all(all_rows, share);
  const Index first = share.first(all_rows);
  const Index row_bytes = bytes / all_rows;
  layout.shape[0] = share.end(all_rows) - first;
  const Index beyond = share.end(all_rows) == all_rows ? 1 : 0;  // to see that the file ends there
  std::string own = read_unzipped(path, Index(std::exchange(layout.start, 0)) + first * row_bytes,
                                  layout.shape[0] * row_bytes + beyond);
  data::Table table = decode_array(layout, std::move(own));
  table.source = path;
  table.first_row = first;
  return table;
}

void require_rows_for_all(Index rows, Share share) {
  if (rows < share.count)
    throw Error(fmt::format("has fewer rows, {}, than there are ranks", rows));
}

}  // namespace texelnet::io
