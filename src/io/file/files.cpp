#include "io/file/files.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/error.h"
#include "core/strings.h"

namespace texelnet::io {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

FileError cannot_write(const Path& path, int code) {
  return {path, fmt::format("cannot be written: {}", std::strerror(code))};
}

}  // namespace

std::string extension(const Path& path) { return lower_case(path.extension().string()); }

std::string read_file(const Path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw FileError(path, std::strerror(errno));
  std::string bytes;
  if (is_regular_file(path)) bytes.reserve(file_size(path));
  std::string piece(1U << 16U, '\0');
  while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), file.get())) {
    bytes.append(piece, 0, count);
  }
  if (std::ferror(file.get()) != 0) throw FileError(path, std::strerror(errno));
  if (bytes.empty()) throw FileError(path, "the file is empty");
  return bytes;
}

std::string read_unzipped(const Path& path, std::size_t first, std::size_t most) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw FileError(path, std::strerror(errno));
  if (first > 0) {
    gzdirect(file.get());  // Once it knows that a file is plain, zlib seeks without reading.
    gzseek(file.get(), z_off_t(first), SEEK_SET);
  }
  std::string bytes;
  if (is_regular_file(path)) bytes.reserve(std::min<std::size_t>(file_size(path), most));
  std::string piece(1U << 18U, '\0');
  while (bytes.size() < most) {
    const int count = gzread(file.get(), piece.data(), std::min(piece.size(), most - bytes.size()));
    if (count <= 0) break;
    bytes.append(piece, 0, count);
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw FileError(path, std::strerror(errno));
  if (status != Z_OK) throw FileError(path, "the gzip file is cut off or damaged");
  if (bytes.empty() && first == 0) throw FileError(path, "the file is empty");
  return bytes;
}

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0) throw FileError(path, std::strerror(errno));
}

void require_writable(const Path& path) {
  if (access(folder_of(path).c_str(), W_OK) != 0) throw cannot_write(path, errno);
  if (exists(path) && !is_regular_file(path)) {
    throw FileError(path, "cannot be written: it exists, and is no ordinary file");
  }
}

void require_distinct(const Path& input, const Path& output) {
  std::error_code missing;
  if (equivalent(input, output, missing)) {
    throw FileError(output, "the output would overwrite an input");
  }
}

PendingFile::PendingFile(Path path) : path_(std::move(path)) {
  static std::atomic<unsigned> count = 0;
  require_writable(path_);
  temporary_ = folder_of(path_) / fmt::format(".texelnet-{}-{}.tmp", getpid(), count++);
  if (!File(std::fopen(temporary_.c_str(), "wbx"))) throw cannot_write(path_, errno);
}

PendingFile::~PendingFile() { std::remove(temporary_.c_str()); }

void PendingFile::append(std::string_view bytes) const {
  File file(std::fopen(temporary_.c_str(), "abe"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fclose(file.release()) != 0) {
    throw cannot_write(path_, errno);
  }
}

void PendingFile::commit() const {
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) throw cannot_write(path_, errno);
}

void write_file(const Path& path, std::string_view bytes) {
  const PendingFile file(path);
  file.append(bytes);
  file.commit();
}

}  // namespace texelnet::io
