#include "io/table/idx.h"

namespace texelnet::io {
namespace {

/// Each is named by the third byte of the file.
constexpr std::array idx_types{number_type<std::uint8_t>("\x08"), number_type<std::int8_t>("\x09"),
                               number_type<std::int16_t>("\x0b"), number_type<std::int32_t>("\x0c"),
                               number_type<float>("\x0d"),        number_type<double>("\x0e")};

const NumberType* type_of(std::string_view bytes) {
  return std::ranges::find(idx_types, bytes.substr(2, 1), &NumberType::name);
}

}  // namespace

bool looks_like_idx(std::string_view bytes) {
  return bytes.size() >= 4 && bytes[0] == 0 && bytes[1] == 0 && type_of(bytes) != idx_types.end();
}

ArrayLayout idx_layout(std::string_view bytes) {
  std::vector<Index> shape(static_cast<std::uint8_t>(bytes[3]));
  const std::size_t start = 4 + 4 * shape.size();
  if (start > bytes.size()) throw Error("the file is cut off");
  for (std::size_t at = 4; at < start; ++at) {
    shape[at / 4 - 1] = shape[at / 4 - 1] * 256 + std::uint8_t(bytes[at]);
  }
  return {type_of(bytes), shape, start, true};
}

}  // namespace texelnet::io
