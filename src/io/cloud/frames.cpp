#include "io/cloud/frames.h"

#include <fmt/core.h>

#include <functional>
#include <set>

#include "core/error.h"
#include "io/image/image_folders.h"
#include "io/image/video.h"

namespace texelnet::io {
namespace {

constexpr std::size_t background_frames = 20;

class CloudFrames final : public FrameSource {
 public:
  CloudFrames(std::vector<Path> files, CloudOptions options)
      : files_(std::move(files)), options_(std::move(options)) {}

  std::optional<gng::Cloud> next() override {
    if (done_ == files_.size()) return {};
    CloudFile file = read_cloud_file(files_[done_++], options_);
    account += file.account;
    return std::move(file.cloud);
  }
  bool has_pixels() const override { return false; }

 private:
  std::vector<Path> files_;
  CloudOptions options_;
  std::size_t done_ = 0;
};

class ImageFrames final : public FrameSource {
 public:
  using Read = std::function<std::optional<GreyImage>()>;

  ImageFrames(Read read, const Foreground& foreground)
      : read_(std::move(read)), foreground_(foreground) {
    while (foreground.kind == Foreground::Kind::moving && ahead_.size() < background_frames) {
      std::optional<GreyImage> image = read_();
      if (!image) break;
      ahead_.push_back(*std::move(image));
    }
    if (!ahead_.empty()) background_ = median_image(ahead_);
  }

  std::optional<gng::Cloud> next() override {
    std::optional<GreyImage> image = done_ < ahead_.size() ? std::move(ahead_[done_++]) : read_();
    if (!image) return {};
    last_ = *std::move(image);
    gng::Cloud cloud = background_.empty() ? foreground_.by_tone(last_)
                                           : foreground_.by_change(last_, background_);
    account += {cloud.points.rows(), cloud.points.rows()};
    return cloud;
  }
  GreyView picture() const override { return last_; }
  bool has_pixels() const override { return true; }

 private:
  Read read_;
  Foreground foreground_;
  std::vector<GreyImage> ahead_;
  std::size_t done_ = 0;
  GreyImage background_, last_;
};

/// 3 for a cloud, 2 for an image, 1 for a table, 0 for other text, and -1 for anything else.
int frame_rank(const Path& path) {
  const CloudKind kind = cloud_kind(path);
  if (kind != CloudKind::table) return kind == CloudKind::image ? 2 : 3;
  const std::string ending = extension(extension(path) == ".gz" ? path.stem() : path);
  if (ending == ".csv" || ending == ".tsv" || ending == ".npy") return 1;
  return ending == ".txt" ? 0 : -1;
}

/// The files of the highest rank that the folder has.
std::vector<Path> list_frames(const Path& folder, const CloudOptions& options) {
  const Listing listing =
      list_folder(folder, [](const Path& file) { return frame_rank(file) >= 0; });
  if (listing.files.empty())
    throw FileError(folder, "the folder holds no frames: no clouds, images or tables");
  const int best = frame_rank(std::ranges::max(listing.files, {}, frame_rank));
  std::vector<Path> frames;
  std::vector<Path> others = listing.others;
  for (const Path& file : listing.files)
    (frame_rank(file) == best ? frames : others).push_back(file);
  others.insert(others.end(), listing.folders.begin(), listing.folders.end());
  if (!others.empty() && options.note) {
    options.note(fmt::format("what is not of the frames' kind is passed over: {}, and {} more",
                             others[0].filename().string(), others.size() - 1));
  }
  return frames;
}

}  // namespace

bool holds_frames(const Path& path) {
  static const std::set<std::string> videos{".mp4", ".mkv", ".webm", ".avi", ".mov",
                                            ".m4v", ".mpg", ".gif",  ".y4m"};
  return is_directory(path) || videos.contains(extension(path));
}

std::unique_ptr<FrameSource> open_frames(const Path& path, const CloudOptions& options) {
  Foreground foreground = options.foreground;
  if (!is_directory(path) && (frame_rank(path) < 0 || holds_frames(path))) {
    if (foreground.kind == Foreground::Kind::automatic) foreground.kind = Foreground::Kind::moving;
    return std::make_unique<ImageFrames>(
        [video = std::make_shared<Video>(path)] { return video->next(); }, foreground);
  }
  const std::vector<Path> files =
      is_directory(path) ? list_frames(path, options) : std::vector{path};
  if (cloud_kind(files[0]) != CloudKind::image)
    return std::make_unique<CloudFrames>(files, options);
  const auto read = [files, foreground,
                     done = std::size_t{0}]() mutable -> std::optional<GreyImage> {
    if (done == files.size()) return {};
    return read_tones(files[done++], foreground);
  };
  return std::make_unique<ImageFrames>(read, foreground);
}

}  // namespace texelnet::io
