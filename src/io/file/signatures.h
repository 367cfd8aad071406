#pragma once

#include <string_view>

namespace texelnet::io {

enum class Format {
  unknown,
  png,
  jpeg,
  tiff,
  pnm,
  bmp,
  gif,
  webp,
  jpeg2000,
  heif,
  pdf,
  las,
  fcs,
  other
};

/// What the first bytes of a file say that it is.
struct Signature {
  Format format = Format::unknown;  ///< `other` if it is known only so that a refusal can name it
  std::string_view name;            ///< as in "the file is a PNG image"
  bool is_page = false;
};

/// So many bytes are enough for `signature_of`.
constexpr std::size_t signature_bytes = 64;

Signature signature_of(std::string_view start);

}  // namespace texelnet::io
