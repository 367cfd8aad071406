#pragma once

#include <memory>
#include <optional>

#include "io/cloud/clouds.h"

namespace texelnet::io {

/// The points of one frame after another.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// Nothing after the last.
  virtual std::optional<gng::Cloud> next() = 0;

  /// What the last frame was taken from; empty if that was no image.
  virtual GreyView picture() const { return {}; }

  /// Whether the points are the pixels of a foreground, row by row.
  virtual bool has_pixels() const = 0;

  /// Of the points of all frames so far.
  Account account;
};

/// Whether this names a folder or, by its extension, a video.
bool holds_frames(const Path& path);

/// A video; or a folder of clouds, of images or of tables, with numbers in names in their order;
/// or one such file.
std::unique_ptr<FrameSource> open_frames(const Path& path, const CloudOptions& options);

}  // namespace texelnet::io
