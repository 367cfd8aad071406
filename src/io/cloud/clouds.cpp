#include "io/cloud/clouds.h"

#include <cmath>

#include "io/cloud/cloud_text.h"
#include "io/image/image.h"
#include "io/image/image_folders.h"

namespace texelnet::io {
namespace {

Matrix<double> rows_of(const std::vector<double>& values, Index columns) {
  Matrix<double> rows(std::ssize(values) / columns, columns);
  std::ranges::copy(values, rows.values().begin());
  return rows;
}

/// Commas divide only where nothing else does, or where a blank follows each.
std::vector<std::string_view> xyz_cells(std::string_view line) {
  std::vector<std::string_view> cells = split(line, " \t;|");
  std::erase(cells, "");
  if (cells.size() == 1 ||
      (!cells.empty() && (cells[0].ends_with(',') || cells[1].starts_with(',')))) {
    cells = split(line, ", \t");
    std::erase(cells, "");
  }
  return cells;
}

/// Two or three coordinates, and then anything, such as colours. A line above the points that does
/// not start with two numbers is a heading.
Matrix<double> decode_xyz(std::string_view text) {
  std::vector<double> values;
  Index width = 0;
  Lines lines(text);
  for (std::string_view line; !(line = lines.next()).empty();) {
    const std::vector<std::string_view> cells = xyz_cells(line);
    if (cells.empty()) continue;
    if (width == 0 &&
        (cells.size() < 2 || !parse_coordinate(cells[0]) || !parse_coordinate(cells[1])))
      continue;
    if (width == 0) width = std::ssize(cells);
    if (std::ssize(cells) != width) {
      throw Error(fmt::format("line {} has {} cells, where the first point has {}", lines.number(),
                              cells.size(), width));
    }
    for (Index x = 0; x < std::min<Index>(width, 3); ++x)
      values.push_back(coordinate(cells, x, lines.number()));
  }
  return rows_of(values, std::clamp<Index>(width, 1, 3));
}

Matrix<double> decode_obj(std::string_view text) {
  std::vector<double> values;
  Lines lines(text);
  for (std::string_view line; !(line = lines.next()).empty();) {
    if (!line.starts_with("v ") && !line.starts_with("v\t")) continue;
    const std::vector<std::string_view> cells = words(line);
    for (const Index x : {1, 2, 3}) values.push_back(coordinate(cells, x, lines.number()));
  }
  return rows_of(values, 3);
}

std::vector<Index> coordinate_columns(const data::Table& table, const CloudOptions& options) {
  std::vector<Index> all = table.columns_except(options.columns.ignored);
  if (options.columns.inputs.empty() && std::ssize(all) == options.dimensions) return all;
  const data::ColumnRoles roles = select_columns(table, options.columns, false);
  if (options.note) std::ranges::for_each(roles.notes, options.note);
  return roles.numbers;
}

Matrix<double> table_rows(const data::Table& table, const CloudOptions& options) {
  const std::vector<Index> columns = coordinate_columns(table, options);
  Matrix<double> rows(table.rows(), std::ssize(columns));
  for (Index y = 0; y < rows.rows(); ++y) {
    for (Index i = 0; i < rows.columns(); ++i) {
      const data::Table::Column& column = table.columns[columns[i]];
      rows(y, i) = table.precise ? table.precise(y, column.position) : table.values(y, columns[i]);
      if (!std::isnan(rows(y, i)) || table.is_missing(y, columns[i])) continue;
      throw table.bad_cell(y, columns[i], column.is_text ? "is no number; see --ignore" : "");
    }
  }
  return rows;
}

}  // namespace

CloudKind cloud_kind(const Path& path) {
  const std::string ending = extension(extension(path) == ".gz" ? path.stem() : path);
  if (ending == ".ply") return CloudKind::ply;
  if (ending == ".pcd") return CloudKind::pcd;
  if (ending == ".xyz" || ending == ".pts") return CloudKind::xyz;
  if (ending == ".obj") return CloudKind::obj;
  return is_image_name(path) ? CloudKind::image : CloudKind::table;
}

Matrix<double> read_cloud_rows(const Path& path, const CloudOptions& options) {
  return with_file_context(path, [&] {
    switch (cloud_kind(path)) {
      case CloudKind::ply: return decode_ply(read_unzipped(path));
      case CloudKind::pcd: return decode_pcd(read_unzipped(path));
      case CloudKind::xyz: return decode_xyz(read_unzipped(path));
      case CloudKind::obj: return decode_obj(read_unzipped(path));
      case CloudKind::image: return options.foreground.by_tone(read_page(path).grey).points;
      case CloudKind::table: break;
    }
    return table_rows(read_table(path), options);
  });
}

bool is_finite(std::span<const double> row) {
  return std::ranges::all_of(row, [](double value) { return std::isfinite(value); });
}

gng::Cloud finite_points(Matrix<double> rows) {
  Index kept = 0;
  for (Index y = 0; y < rows.rows(); ++y) {
    if (!is_finite(rows.row(y))) continue;
    if (kept < y) std::ranges::copy(rows.row(y), rows.row(kept).begin());
    ++kept;
  }
  const Index dropped = rows.rows() - kept;
  rows.keep_rows(kept);
  return {std::move(rows), dropped};
}

}  // namespace texelnet::io
