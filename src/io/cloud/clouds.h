#pragma once

#include "data/column_roles.h"
#include "io/cloud/foreground.h"
#include "io/file/files.h"
#include "io/table/table_format.h"

namespace texelnet::io {

enum class CloudKind { ply, pcd, xyz, las, kitti, obj, image, table };

/// By the extension, before any .gz.
CloudKind cloud_kind(const Path& path);

struct CloudOptions {
  Foreground foreground;       ///< of an image
  data::ColumnChoice columns;  ///< of a table
  /// Those of a stored graph. If a table has just so many columns, all of them are coordinates.
  Index dimensions = 0;
  std::function<void(const std::string&)> note;  ///< is told of what is left out
  TableFormat format;
  bool keep_strays = false;
};

struct CloudFile {
  gng::Cloud cloud;
  std::vector<bool> kept;  ///< for each of the file's points, whether it is in the cloud
  Account account;
};

/// Leaves out the points that are not finite, and those that are stray.
CloudFile read_cloud_file(const Path& path, const CloudOptions& options);

inline gng::Cloud read_cloud(const Path& path, const CloudOptions& options) {
  return read_cloud_file(path, options).cloud;
}

gng::Cloud finite_points(Matrix<double> rows);

/// An image for a foreground to be taken from. Refuses a depth image, whose tones are distances.
GreyImage read_tones(const Path& path, const Foreground& foreground);

}  // namespace texelnet::io
