#include "io/cloud/clouds.h"

#include <cmath>
#include <map>

#include "gng/strays.h"
#include "io/cloud/cloud_formats.h"
#include "io/cloud/cloud_text.h"
#include "io/file/signatures.h"
#include "io/image/image.h"
#include "io/image/image_folders.h"
#include "io/table/idx.h"
#include "io/table/npy.h"
#include "io/table/table_file.h"

namespace texelnet::io {
namespace {

std::string ending_before_gzip(const Path& path) {
  return extension(extension(path) == ".gz" ? path.stem() : path);
}

void tell(const CloudOptions& options, const std::string& note) {
  if (options.note) options.note(note);
}

Matrix<double> decode_obj(std::string_view text) {
  std::vector<double> values;
  Lines lines(text);
  for (std::string_view line; !(line = lines.next()).empty();) {
    if (!line.starts_with("v ") && !line.starts_with("v\t")) continue;
    const std::vector<std::string_view> cells = words(line);
    for (const Index x : {1, 2, 3}) values.push_back(coordinate(cells, x, lines.number()));
  }
  Matrix<double> rows(std::ssize(values) / 3, 3);
  std::ranges::copy(values, rows.values().begin());
  return rows;
}

std::vector<Index> coordinate_columns(const data::Table& table, const CloudOptions& options) {
  std::vector<Index> all = table.columns_except(options.columns.ignored);
  if (options.columns.inputs.empty() && std::ssize(all) == options.dimensions) return all;
  const data::ColumnRoles roles = select_columns(table, options.columns, false);
  for (const std::string& note : roles.notes) tell(options, note);
  std::vector<std::string_view> names;
  names.reserve(roles.numbers.size());
  for (const Index column : roles.numbers) names.emplace_back(table.columns[column].name);
  std::vector<Index> axes = axis_columns(names);
  const bool has_attributes = axes.size() == 3 && names.size() > 3 && !table.find("w");
  if (!options.columns.inputs.empty() || (axes.size() != names.size() && !has_attributes))
    return roles.numbers;
  if (has_attributes) tell(options, "only x, y and z are taken; --columns takes other columns too");
  for (Index& axis : axes) axis = roles.numbers[axis];
  return axes;
}

Matrix<double> table_rows(const data::Table& table, const CloudOptions& options) {
  for (const std::string& note : table.notes) tell(options, note);
  const std::vector<Index> columns = coordinate_columns(table, options);
  Matrix<double> rows(table.rows(), std::ssize(columns));
  for (Index y = 0; y < rows.rows(); ++y) {
    for (Index i = 0; i < rows.columns(); ++i) {
      rows(y, i) = table.number(y, columns[i]);
      if (!std::isnan(rows(y, i)) || table.is_missing(y, columns[i])) continue;
      throw table.bad_cell(y, columns[i],
                           table.columns[columns[i]].is_text ? "is no number; see --ignore" : "");
    }
  }
  return rows;
}

/// Every point of the file. A table also gives the account of its other lines.
Matrix<double> read_cloud_rows(const Path& path, const CloudOptions& options, Account& account) {
  const CloudKind kind = cloud_kind(path);
  if (kind == CloudKind::image)
    return options.foreground.by_tone(read_tones(path, options.foreground)).points;
  std::string bytes = read_unzipped(path);
  if (kind == CloudKind::las || signature_of(bytes).format == Format::las) return decode_las(bytes);
  if (kind == CloudKind::ply) return decode_ply(bytes);
  if (kind == CloudKind::pcd) return decode_pcd(bytes);
  if (kind == CloudKind::obj) return decode_obj(bytes);
  if (kind == CloudKind::xyz && options.format == TableFormat() &&
      options.columns == data::ColumnChoice()) {
    return decode_xyz(bytes, ending_before_gzip(path) == ".pts", options);
  }
  // A scan may start with two zero bytes, as IDX does, but its size is a multiple of four floats.
  const bool is_array = looks_like_npy(bytes) || (looks_like_idx(bytes) && bytes.size() % 16 != 0);
  if (kind == CloudKind::kitti && !is_array) return decode_kitti(bytes);
  const data::Table table = decode_table(path, std::move(bytes), options.format);
  account = table.account;
  return table_rows(table, options);
}

std::vector<bool> finite_rows(const Matrix<double>& rows) {
  std::vector<bool> finite(rows.rows());
  for (Index y = 0; y < rows.rows(); ++y)
    finite[y] = std::ranges::all_of(rows.row(y), [](double value) { return std::isfinite(value); });
  return finite;
}

Matrix<double> kept_rows(Matrix<double> rows, const std::vector<bool>& kept) {
  Index count = 0;
  for (Index y = 0; y < rows.rows(); ++y) {
    if (!kept[y]) continue;
    if (count < y) std::ranges::copy(rows.row(y), rows.row(count).begin());
    ++count;
  }
  rows.keep_rows(count);
  return rows;
}

}  // namespace

CloudKind cloud_kind(const Path& path) {
  static const std::map<std::string, CloudKind> kinds{
      {".ply", CloudKind::ply}, {".pcd", CloudKind::pcd}, {".xyz", CloudKind::xyz},
      {".pts", CloudKind::xyz}, {".asc", CloudKind::xyz}, {".las", CloudKind::las},
      {".laz", CloudKind::las}, {".obj", CloudKind::obj}, {".bin", CloudKind::kitti}};
  if (const auto found = kinds.find(ending_before_gzip(path)); found != kinds.end())
    return found->second;
  return is_image_name(path) ? CloudKind::image : CloudKind::table;
}

CloudFile read_cloud_file(const Path& path, const CloudOptions& options) {
  CloudFile file;
  Account& account = file.account;
  Matrix<double> rows =
      with_file_context(path, [&] { return read_cloud_rows(path, options, account); });
  if (account.read == 0) account = {rows.rows(), rows.rows()};
  file.kept = finite_rows(rows);
  file.cloud.dropped = std::count(file.kept.begin(), file.kept.end(), false);
  account.withdraw("not_finite", file.cloud.dropped);
  if (!options.keep_strays && cloud_kind(path) != CloudKind::image) {
    const std::vector<Index> strays = gng::stray_points(rows);
    for (const Index y : strays) file.kept[y] = false;
    account.withdraw("stray", std::ssize(strays));
    if (!strays.empty()) {
      tell(options,
           fmt::format("points far from all others are left out, {} in all from point {} on; "
                       "--keep-strays keeps them",
                       strays.size(), strays[0] + 1));
    }
  }
  file.cloud.points = kept_rows(std::move(rows), file.kept);
  account.require_used(file.cloud.points.rows());
  return file;
}

gng::Cloud finite_points(Matrix<double> rows) {
  const std::vector<bool> finite = finite_rows(rows);
  return {kept_rows(std::move(rows), finite), std::count(finite.begin(), finite.end(), false)};
}

GreyImage read_tones(const Path& path, const Foreground& foreground) {
  GreyImage image = read_page(path).grey;
  const std::string start = read_start(path, signature_bytes);
  const bool is_deep_grey_png =
      signature_of(start).format == Format::png && start.substr(24, 2) == std::string("\x10\0", 2);
  const auto is_grey = [](std::uint8_t tone) { return tone != 0 && tone != 255; };
  if (is_deep_grey_png && foreground.threshold == 0 &&
      std::ranges::any_of(image.values(), is_grey)) {
    throw FileError(path,
                    "16 bits of grey suggest a depth image, which is not read; turn it into a "
                    "cloud with the camera's parameters, or give --threshold if it is a picture");
  }
  return image;
}

}  // namespace texelnet::io
