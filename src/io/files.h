#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace texelnet::io {

using Path = std::filesystem::path;

/// In lower case, with its dot.
std::string extension(const Path& path);

/// The whole file. An empty one is an error.
std::string read_file(const Path& path);

/// The same, unpacked if it is gzipped.
std::string read_unzipped(const Path& path);

/// Throws now what `write_file` would throw after a long job.
void require_writable(const Path& path);

/// Throws if writing `output` would replace `input`.
void require_distinct(const Path& input, const Path& output);

/// Writes beside `path` and then renames, so the file is either whole or as it was.
void write_file(const Path& path, std::string_view bytes);

}  // namespace texelnet::io
