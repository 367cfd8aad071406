#pragma once

#include <cstring>
#include <string_view>

#include "core/error.h"
#include "core/portable.h"

namespace texelnet::io {

/// So many bytes of a binary file, which must hold them.
inline std::string_view slice(std::string_view bytes, std::size_t first, std::size_t count) {
  if (first > bytes.size() || count > bytes.size() - first) throw Error("the file is cut off");
  return bytes.substr(first, count);
}

/// The little-endian number at that place of a binary file.
template <class T>
T number_at(std::string_view bytes, std::size_t first) {
  T number;
  std::memcpy(&number, slice(bytes, first, sizeof(T)).data(), sizeof(T));
  return number;
}

inline const std::uint8_t* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

}  // namespace texelnet::io
