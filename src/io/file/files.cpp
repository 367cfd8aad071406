#include "io/file/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <tuple>

#include "core/error.h"
#include "core/processor.h"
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

/// Where a chain of symbolic links ends, whether or not a file is there yet.
Path link_target(const Path& path) {
  constexpr int most_links = 40;
  Path target = path;
  std::error_code unreadable;
  for (int links = 0; is_symlink(target, unreadable); ++links) {
    if (links == most_links) throw cannot_write(path, ELOOP);
    target = folder_of(target) / read_symlink(target);
  }
  return target;
}

/// What each byte of a table or cloud costs in memory once it is parsed, at the least. In text,
/// each cell and each line has an entry in an index.
double cost_of_parsing(std::string_view start) {
  if (start.find('\0') != std::string_view::npos) return 1.5;
  double entries = 0;
  for (const char c : start) entries += c == '\n' ? 32 : c == ',' || c == ';' || c == '\t' ? 12 : 0;
  return 2 + entries / double(start.size());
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

std::string read_start(const Path& path, std::size_t most) {
  const File file(std::fopen(path.c_str(), "rbe"));
  std::string bytes(most, '\0');
  bytes.resize(file ? std::fread(bytes.data(), 1, most, file.get()) : 0);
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
  const double stored = is_regular_file(path) ? double(file_size(path)) : 0;
  double cost = 0;
  std::string piece(1U << 18U, '\0');
  while (bytes.size() < most) {
    const int count = gzread(file.get(), piece.data(), std::min(piece.size(), most - bytes.size()));
    if (count <= 0) break;
    if (cost == 0) cost = cost_of_parsing({piece.data(), std::size_t(count)});
    // The rest of a gzip file will unpack much as the part so far did, once that part is large.
    const bool is_plain = gzdirect(file.get()) != 0;
    const auto so_far = double(bytes.size() + count);
    double whole = is_plain ? stored : 0;
    if (!is_plain && so_far > 0x1p26) whole = so_far * stored / double(gzoffset(file.get()));
    whole = std::clamp(whole, so_far, double(most));
    with_file_context(path, [&] { require_memory(cost * whole, "its content"); });
    if (is_plain && bytes.empty()) bytes.reserve(std::size_t(whole));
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
  const Path target = link_target(path);
  if (std::error_code unreadable; exists(path, unreadable) && !is_regular_file(path)) {
    throw FileError(path, "cannot be written: it exists, and is no ordinary file");
  }
  if (access(folder_of(target).c_str(), W_OK) != 0) throw cannot_write(path, errno);
}

void require_distinct(const Path& input, const Path& output) {
  std::error_code missing;
  if (equivalent(input, output, missing)) {
    throw FileError(output, "the output would overwrite an input");
  }
}

PendingFile::PendingFile(Path path) : path_(std::move(path)), target_(link_target(path_)) {
  static std::atomic<unsigned> count = 0;
  require_writable(path_);
  // The old file may be private, so its successor is until it takes the old one's permissions.
  const mode_t mode = access(target_.c_str(), F_OK) == 0 ? 0600 : 0666;
  int file = -1;
  do {  // A process of the same number, as in a restarted container, may have left its files.
    temporary_ = folder_of(target_) / fmt::format(".texelnet-{}-{}.tmp", getpid(), count++);
    file = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (file < 0 && errno == EEXIST);
  if (file < 0) throw cannot_write(path_, errno);
  close(file);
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
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    // Only root may give a file away, and some file systems have no permissions.
    if (chown(temporary_.c_str(), old.st_uid, old.st_gid) != 0)
      std::ignore = chown(temporary_.c_str(), uid_t(-1), old.st_gid);
    chmod(temporary_.c_str(), old.st_mode & ACCESSPERMS);
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw cannot_write(path_, errno);
}

void write_file(const Path& path, std::string_view bytes) {
  const PendingFile file(path);
  file.append(bytes);
  file.commit();
}

}  // namespace texelnet::io
