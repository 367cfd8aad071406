#include <liblzf/lzf.h>

#include <map>

#include "io/cloud/cloud_formats.h"
#include "io/cloud/cloud_text.h"
#include "io/file/numbers.h"

namespace texelnet::io {
namespace {

using Words = std::vector<std::string_view>;

/// Where x, y and z lie in a point's record.
struct PointLayout {
  struct Axis {
    const NumberType* type = nullptr;
    Index cell = 0, byte = 0;
  };
  std::array<Axis, 3> axes;
  Index bytes = 0, points = 0;
  std::string data;

  Index dimensions() const { return axes[2].type != nullptr ? 3 : 2; }
};

const NumberType* type_named(const std::string& name) {
  static constexpr std::array types{
      number_type<float>("f4"),         number_type<double>("f8"),
      number_type<std::int8_t>("i1"),   number_type<std::int16_t>("i2"),
      number_type<std::int32_t>("i4"),  number_type<std::int64_t>("i8"),
      number_type<std::uint8_t>("u1"),  number_type<std::uint16_t>("u2"),
      number_type<std::uint32_t>("u4"), number_type<std::uint64_t>("u8")};
  const auto* found = std::ranges::find(types, name, &NumberType::name);
  if (found == types.end()) throw Error("the header has an unknown type " + excerpt(name));
  return found;
}

PointLayout parse_layout(Lines& lines) {
  std::map<std::string, Words> header;
  while (!header.contains("data")) {
    const Words cells = words(lines.next());
    if (cells.empty()) throw Error("not a PCD file, or cut off in its header");
    if (cells.size() > 1) header[lower_case(cells[0])] = {cells.begin() + 1, cells.end()};
  }
  const Words& fields = header["fields"];
  header.try_emplace("count", fields.size(), "1");
  for (const char* key : {"size", "type", "count"}) {
    if (header[key].size() != fields.size())
      throw Error(fmt::format("the header's {} does not fit its fields", key));
  }
  PointLayout layout;
  Index cell = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const NumberType* type = type_named(lower_case(header["type"][i]).append(header["size"][i]));
    const Index count = header_count(header["count"][i]);
    if (const int axis = axis_named(fields[i]); axis >= 0 && count == 1)
      layout.axes.at(axis) = {type, cell, layout.bytes};
    cell += fields[i] == "_" ? 0 : count;  // Padding is not written as text.
    layout.bytes += count * type->bytes;
  }
  if (layout.axes[0].type == nullptr || layout.axes[1].type == nullptr)
    throw Error("the file has no fields x and y");
  const auto count_of = [&](const char* key, Index fallback) {
    return header.contains(key) ? header_count(header[key][0]) : fallback;
  };
  layout.points = count_of("points", count_of("width", 0) * count_of("height", 1));
  layout.data = lower_case(header["data"][0]);
  return layout;
}

std::string unpack(std::string_view data, const PointLayout& layout) {
  constexpr double best_ratio = 88;  // LZF turns at most 264 bytes into 3.
  std::array<std::uint32_t, 2> sizes{};
  if (data.size() >= sizeof sizes)
    data.remove_prefix(data.copy(reinterpret_cast<char*>(sizes.data()), sizeof sizes));
  if (sizes[0] == 0 || sizes[0] > data.size()) throw Error("the file is cut off");
  if (double(sizes[1]) != double(layout.points) * double(layout.bytes) ||
      sizes[1] > best_ratio * sizes[0]) {
    throw Error("the compressed data does not fit the header");
  }
  std::string plain(sizes[1], '\0');
  if (lzf_decompress(data.data(), sizes[0], plain.data(), sizes[1]) != sizes[1])
    throw Error("the compressed data is damaged");
  return plain;
}

}  // namespace

Matrix<double> decode_pcd(std::string_view bytes) {
  Lines lines(bytes);
  const PointLayout layout = parse_layout(lines);
  if (layout.points == 0) return {0, layout.dimensions()};
  const bool ascii = layout.data == "ascii";
  const bool by_field = layout.data == "binary_compressed";
  if (!ascii && !by_field && layout.data != "binary")
    throw Error("the header has unknown data " + excerpt(layout.data));
  const std::string unpacked = by_field ? unpack(lines.rest(), layout) : "";
  const std::string_view data = by_field ? unpacked : lines.rest();
  require_records(data, layout.points, ascii ? 3 : layout.bytes);

  Matrix<double> points(layout.points, layout.dimensions());
  for (Index y = 0; y < points.rows(); ++y) {
    const Words cells = ascii ? words(lines.next()) : Words();
    if (ascii && cells.empty())
      throw Error(fmt::format("the file is cut off after {} of {} points", y, points.rows()));
    for (Index x = 0; x < points.columns(); ++x) {
      const auto& [type, cell, byte] = layout.axes.at(x);
      const Index at = by_field ? byte * points.rows() + y * type->bytes : y * layout.bytes + byte;
      points(y, x) = ascii ? coordinate(cells, cell, lines.number()) : type->to_double(&data[at]);
    }
  }
  return points;
}

}  // namespace texelnet::io
