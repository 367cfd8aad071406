#pragma once

#include <optional>

#include "core/matrix.h"
#include "io/file/files.h"
#include "io/process/process.h"

/// Video in and out, through the program ffmpeg, which may open only files.
namespace texelnet::io {

/// Every frame that a file holds, in grey.
class Video {
 public:
  explicit Video(const Path& path);

  /// Nothing after the last frame. Throws if ffmpeg has failed.
  std::optional<GreyImage> next();

 private:
  Path path_;
  std::optional<Process> ffmpeg_;
};

/// What a copy of a video needs beside its frames.
struct VideoSource {
  /// Throws if the file holds no video.
  explicit VideoSource(Path file);

  Path path;
  std::array<int, 2> rate{25, 1};         ///< frames a second, as a fraction
  std::array<int, 2> pixel_aspect{1, 1};  ///< a pixel's width and height
  Index frames = 0;                       ///< an estimate; 0 if the file does not say
};

/// Frames in colour, at the source's mean rate, so that they keep time with its sound.
class ColourVideo {
 public:
  explicit ColourVideo(const VideoSource& source);

  /// Nothing after the last frame. Throws if ffmpeg has failed.
  std::optional<ColourImage> next();

 private:
  Path path_;
  std::optional<Process> ffmpeg_;
};

/// Whether the extension names a format that a `Recording` writes.
bool is_recording_name(const Path& path);

/// Throws `UsageError` if it does not.
void require_video_extension(const Path& path);

/// Frames of one size. The file appears only when it is finished.
class Recording {
 public:
  /// At thirty frames a second.
  Recording(const Path& path, Index width, Index height);

  /// With the timing and the sound of `source`. If both files are of one format, the sound and the
  /// subtitles are copied as they are.
  Recording(const Path& path, Index width, Index height, const VideoSource& source);

  void add(const ColourImage& frame);
  void finish();

 private:
  PendingFile file_;
  Process ffmpeg_;
};

}  // namespace texelnet::io
