#pragma once

#include <filesystem>

namespace texelnet::render {

enum class PictureFormat { svg, png };

/// By the extension. Throws `UsageError` for any other.
PictureFormat picture_format(const std::filesystem::path& path);

}  // namespace texelnet::render
