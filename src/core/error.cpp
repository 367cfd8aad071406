#include "core/error.h"

#include <fmt/core.h>

namespace texelnet {

FileError::FileError(const std::filesystem::path& file, std::string_view cause)
    : Error(fmt::format("{}: {}", file.string(), cause)) {}

}  // namespace texelnet
