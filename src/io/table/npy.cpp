#include "io/table/npy.h"

#include <fmt/format.h>

#include <charconv>

#include "core/error.h"
#include "core/strings.h"
#include "io/file/numbers.h"

namespace texelnet::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

constexpr std::array npy_types{number_type<Half>("f2"),          number_type<float>("f4"),
                               number_type<double>("f8"),        number_type<std::int8_t>("i1"),
                               number_type<std::int16_t>("i2"),  number_type<std::int32_t>("i4"),
                               number_type<std::int64_t>("i8"),  number_type<std::uint8_t>("u1"),
                               number_type<std::uint16_t>("u2"), number_type<std::uint32_t>("u4"),
                               number_type<std::uint64_t>("u8"), number_type<std::uint8_t>("b1")};

/// What stands between `open` and `close` after `key`, in the header's Python dictionary.
std::string_view field(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t at = header.find(key);
  const std::size_t begin = at == std::string_view::npos ? at : header.find(open, at + key.size());
  if (begin == std::string_view::npos) throw Error("the .npy header is damaged");
  header.remove_prefix(begin + 1);
  return trim(header.substr(0, header.find(close)));
}

std::vector<Index> parse_shape(std::string_view text) {
  std::vector<Index> shape;
  for (const std::string_view word : split(text, ",")) {
    if (word.empty()) continue;
    std::from_chars(word.data(), word.data() + word.size(), shape.emplace_back(-1));
  }
  return shape;
}

/// Its 128 bytes align the data as the format asks.
std::string npy_header(const std::vector<Index>& shape) {
  return fmt::format("{}{:c}{:c}{:c}{:c}{:<117}\n", magic, 1, 0, 118, 0,
                     fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}{}), }}",
                                 fmt::join(shape, ", "), shape.size() == 1 ? "," : ""));
}

std::vector<float> from_fortran_order(const NpyArray& array) {
  std::vector<float> values(array.values.size());
  for (Index i = 0; i < std::ssize(values); ++i) {
    Index rest = i;
    Index place = 0;
    for (const Index length : array.shape) {
      place = place * length + rest % length;
      rest /= length;
    }
    values[place] = array.values[i];
  }
  return values;
}

}  // namespace

bool looks_like_npy(std::string_view bytes) { return bytes.starts_with(magic); }

ArrayLayout npy_layout(std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with(magic)) throw Error("not a .npy file");
  const std::size_t length_bytes = bytes[6] == 1 ? 2 : 4;
  std::uint32_t header_size = 0;
  std::memcpy(&header_size, &bytes[8], length_bytes);
  const std::size_t start = 8 + length_bytes + header_size;
  if (start > bytes.size()) throw Error("the file is cut off");
  const std::string_view header = bytes.substr(0, start);

  const std::string_view descr = field(header, "'descr'", '\'', '\'');
  const auto* type =
      std::ranges::find(npy_types, descr.substr(descr.empty() ? 0 : 1), &NumberType::name);
  if (type == npy_types.end())
    throw Error("the array's type " + excerpt(descr) + " is no plain number");
  return {type, parse_shape(field(header, "'shape'", '(', ')')), start, descr[0] == '>',
          field(header, "'fortran_order'", ':', ',') == "True"};
}

data::Table decode_npy(std::string bytes) {
  const ArrayLayout layout = npy_layout(bytes);
  return decode_array(layout, std::move(bytes));
}

std::string encode_npy(const Matrix<float>& values) {
  return npy_header({values.rows(), values.columns()}).append(bytes_of(values.values()));
}

NpyArray read_npy(const Path& path) {
  std::string bytes = read_unzipped(path);
  return with_file_context(path, [&] {
    const ArrayLayout layout = npy_layout(bytes);
    const std::span numbers = std::span(bytes).subspan(layout.start);
    if (array_bytes(layout.shape, *layout.type) != std::ssize(numbers))
      throw Error("the file is cut off, or its shape is damaged");
    if (layout.big_endian) swap_bytes(numbers, *layout.type);
    NpyArray array{layout.shape, std::vector<float>(numbers.size() / layout.type->bytes)};
    layout.type->to_floats(numbers.data(), array.values);
    if (layout.by_columns) array.values = from_fortran_order(array);
    return array;
  });
}

void write_npy(const Path& path, const NpyArray& array) {
  const PendingFile file(path);
  file.append(npy_header(array.shape));
  file.append(bytes_of(array.values));
  file.commit();
}

}  // namespace texelnet::io
