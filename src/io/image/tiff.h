#pragma once

#include <tiffio.h>

#include <memory>

namespace texelnet::io {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

}  // namespace texelnet::io
