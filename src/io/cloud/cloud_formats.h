#pragma once

#include "io/cloud/clouds.h"

/// Each gives every point of a file, with NaN where it has no number.
namespace texelnet::io {

Matrix<double> decode_ply(std::string_view bytes);
Matrix<double> decode_pcd(std::string_view bytes);
Matrix<double> decode_las(std::string_view bytes);
Matrix<double> decode_kitti(std::string_view bytes);
Matrix<double> decode_xyz(std::string_view text, bool is_pts, const CloudOptions& options);

/// The places of x, y and, if it is there, z among the names of columns; empty without x and y.
std::vector<Index> axis_columns(std::span<const std::string_view> names);

}  // namespace texelnet::io
