#pragma once

#include <optional>

#include "core/matrix.h"
#include "io/file/files.h"
#include "io/process/process.h"

/// Video in and out, through the program ffmpeg, which may open only files.
namespace texelnet::io {

class Video {
 public:
  explicit Video(const Path& path);

  /// Nothing after the last frame. Throws if ffmpeg has failed.
  std::optional<GreyImage> next();

 private:
  Path path_;
  std::optional<Process> ffmpeg_;
};

/// Throws `UsageError` unless the extension names a format that a `Recording` writes.
void require_video_extension(const Path& path);

/// Thirty frames a second, all of one size. The file appears only when it is finished.
class Recording {
 public:
  Recording(const Path& path, Index width, Index height);

  void add(const ColourImage& frame);
  void finish();

 private:
  PendingFile file_;
  Process ffmpeg_;
};

}  // namespace texelnet::io
