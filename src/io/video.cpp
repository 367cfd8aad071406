#include "io/video.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "core/error.h"
#include "io/image.h"

namespace texelnet::io {

Video::Video(const Path& path) : path_(path) {
  std::array<int, 2> ends{};
  if (access(path.c_str(), R_OK) != 0 || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw FileError(path, std::strerror(errno));
  pipe_.reset(fdopen(ends[0], "rb"));
  const std::string input = "file:" + path.string();
  // clang-format off
  std::array<const char*, 21> arguments{
      "ffmpeg", "-nostdin", "-xerror", "-loglevel", "quiet", "-protocol_whitelist", "file",
      "-i", input.c_str(), "-map", "0:v:0", "-vsync", "passthrough",
      "-f", "image2pipe", "-vcodec", "pgm", "-pix_fmt", "gray", "pipe:1", nullptr};
  // clang-format on
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int status = posix_spawnp(&process_, "ffmpeg", &actions, nullptr,
                                  const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (status == ENOENT) throw FileError(path, "reading video needs the package ffmpeg");
  if (status != 0) throw FileError(path, std::strerror(status));
}

Video::~Video() {
  if (process_ == 0) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

std::optional<GreyImage> Video::next() {
  if (process_ == 0) return {};
  int width = 0;
  int height = 0;
  if (std::fscanf(pipe_.get(), "P5 %9d %9d 255", &width, &height) == 2) {
    if (Index{width} * height > max_pixels) throw FileError(path_, "the frames are too large");
    GreyImage frame(height, width);
    std::fgetc(pipe_.get());
    if (std::fread(frame.values().data(), frame.size(), 1, pipe_.get()) == 1) return frame;
  }
  pipe_.reset();
  int status = 0;
  waitpid(std::exchange(process_, 0), &status, 0);
  if (status != 0) throw FileError(path_, "ffmpeg cannot read it: it is no video, or damaged");
  return {};
}

}  // namespace texelnet::io
