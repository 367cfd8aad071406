// The binary files of laser scanners: ASPRS's LAS, and the bare floats of KITTI and nuScenes.

#include <fmt/core.h>

#include <cmath>

#include "io/cloud/cloud_formats.h"
#include "io/file/bytes.h"

namespace texelnet::io {

Matrix<double> decode_las(std::string_view bytes) {
  if (!bytes.starts_with("LASF")) throw Error("not a LAS file");
  const int minor = number_at<std::uint8_t>(bytes, 25);
  if (number_at<std::uint8_t>(bytes, 104) >= 64) {
    throw Error("the file is LAZ, which is not read; unpack it to LAS with laszip or PDAL");
  }
  const std::size_t start = number_at<std::uint32_t>(bytes, 96);
  const std::size_t record = number_at<std::uint16_t>(bytes, 105);
  std::uint64_t count = minor >= 4 ? number_at<std::uint64_t>(bytes, 247) : 0;
  if (count == 0) count = number_at<std::uint32_t>(bytes, 107);
  if (record < 3 * sizeof(std::int32_t)) throw Error("the header is damaged");
  if (const std::size_t held = bytes.substr(std::min(start, bytes.size())).size() / record;
      held < count) {
    throw Error(fmt::format("the file is cut off: it promises {} points, and has {}", count, held));
  }
  Matrix<double> points(Index(count), 3);
  for (Index x = 0; x < 3; ++x) {
    const auto scale = number_at<double>(bytes, 131 + 8 * x);
    const auto offset = number_at<double>(bytes, 155 + 8 * x);
    for (Index y = 0; y < points.rows(); ++y)
      points(y, x) = number_at<std::int32_t>(bytes, start + y * record + 4 * x) * scale + offset;
  }
  return points;
}

/// Such a file has no header, so its width shows only in what follows x, y and z.
Matrix<double> decode_kitti(std::string_view bytes) {
  for (const std::size_t floats : {4, 5}) {
    const std::size_t record = floats * sizeof(float);
    if (bytes.size() % record != 0) continue;
    Matrix<double> points(Index(bytes.size() / record), 3);
    bool fits = true;
    for (std::size_t i = 0; i < bytes.size() / sizeof(float) && fits; ++i) {
      const auto value = number_at<float>(bytes, i * sizeof(float));
      const bool is_intensity = value >= 0 && (value <= 1 || value == std::round(value));
      if (i % floats < 3) points(Index(i / floats), Index(i % floats)) = value;
      fits = i % floats < 3 || is_intensity || std::isnan(value);
    }
    if (fits) return points;
  }
  throw Error(
      "a .bin file must hold x, y, z and an intensity for each point as 32-bit floats, as KITTI's "
      "do; this one is cut off, or has another layout");
}

}  // namespace texelnet::io
