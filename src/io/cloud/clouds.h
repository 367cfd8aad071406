#pragma once

#include "data/column_roles.h"
#include "io/cloud/foreground.h"
#include "io/file/files.h"

namespace texelnet::io {

enum class CloudKind { ply, pcd, xyz, obj, image, table };

/// By the extension, before any .gz.
CloudKind cloud_kind(const Path& path);

struct CloudOptions {
  Foreground foreground;       ///< of an image
  data::ColumnChoice columns;  ///< of a table
  /// Those of a stored graph. If a table has just so many columns, all of them are coordinates.
  Index dimensions = 0;
  std::function<void(const std::string&)> note;  ///< is told of the columns that are left out
};

/// Every row of the file, with NaN where it has no number.
Matrix<double> read_cloud_rows(const Path& path, const CloudOptions& options);

bool is_finite(std::span<const double> row);
gng::Cloud finite_points(Matrix<double> rows);

inline gng::Cloud read_cloud(const Path& path, const CloudOptions& options) {
  return finite_points(read_cloud_rows(path, options));
}

Matrix<double> decode_ply(std::string_view bytes);
Matrix<double> decode_pcd(std::string_view bytes);

}  // namespace texelnet::io
