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

/// At most so many bytes from the start; none of a file that cannot be read.
std::string read_start(const Path& path, std::size_t most);

/// The whole file, unpacked if it is gzipped; or at `most` so many of those bytes, from `first` on.
std::string read_unzipped(const Path& path, std::size_t first = 0, std::size_t most = SIZE_MAX);

void require_readable(const Path& path);

/// Throws now what `write_file` would throw after a long job.
void require_writable(const Path& path);

/// Throws if writing `output` would replace `input`.
void require_distinct(const Path& input, const Path& output);

/// A file that is written beside its place, and moved there once it is whole. If that never
/// happens, it is removed. It takes the permissions of a file that it replaces, and if `path` is a
/// symbolic link, it replaces the link's target.
class PendingFile {
 public:
  explicit PendingFile(Path path);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const Path& path() const { return path_; }
  const Path& temporary() const { return temporary_; }

  void append(std::string_view bytes) const;
  void commit() const;

 private:
  Path path_, target_, temporary_;
};

/// Writes beside `path` and then renames, so the file is either whole or as it was.
void write_file(const Path& path, std::string_view bytes);

}  // namespace texelnet::io
