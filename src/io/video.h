#pragma once

#include <cstdio>
#include <memory>
#include <optional>

#include "core/matrix.h"
#include "io/files.h"

namespace texelnet::io {

/// Grey frames from the program ffmpeg, which is started without a shell and may open only files.
class Video {
 public:
  explicit Video(const Path& path);
  ~Video();
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;

  /// Nothing after the last frame. Throws if ffmpeg has failed.
  std::optional<GreyImage> next();

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  Path path_;
  std::unique_ptr<std::FILE, Close> pipe_;
  int process_ = 0;
};

}  // namespace texelnet::io
