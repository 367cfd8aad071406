#include "io/image/video.h"

#include <fmt/core.h>

#include <map>

#include "core/error.h"
#include "core/strings.h"
#include "io/image/image.h"

namespace texelnet::io {
namespace {

/// Options that hold no user's text, then a file, then more such options.
std::vector<std::string> ffmpeg(const std::string& before, const Path& file,
                                std::string_view after = "") {
  std::vector<std::string> arguments{"ffmpeg", "-nostdin"};
  for (const std::string_view word : split(before, " ")) arguments.emplace_back(word);
  arguments.push_back("file:" + file.string());
  if (after.empty()) return arguments;
  for (const std::string_view word : split(after, " ")) arguments.emplace_back(word);
  return arguments;
}

std::string output_options(const Path& path) {
  const std::string even = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -f ";
  const std::map<std::string, std::string> formats{{".mp4", even + "mp4"},
                                                   {".mkv", even + "matroska"},
                                                   {".webm", even + "webm"},
                                                   {".gif", "-f gif"}};
  const auto found = formats.find(extension(path));
  if (found == formats.end())
    throw UsageError(path.string() + ": the name must end in .mp4, .mkv, .webm or .gif");
  return found->second;
}

}  // namespace

Video::Video(const Path& path) : path_(path) {
  require_readable(path);
  with_file_context(path, [&] {
    ffmpeg_.emplace(
        ffmpeg("-xerror -protocol_whitelist file -i", path,
               "-map 0:v:0 -vsync passthrough -f image2pipe -vcodec pgm -pix_fmt gray pipe:1"),
        "reading video needs the package ffmpeg");
  });
}

std::optional<GreyImage> Video::next() {
  if (!ffmpeg_) return {};
  int width = 0;
  int height = 0;
  if (std::fscanf(ffmpeg_->output(), "P5 %9d %9d 255", &width, &height) == 2) {
    if (Index{width} * height > max_pixels) throw FileError(path_, "the frames are too large");
    GreyImage frame(height, width);
    std::fgetc(ffmpeg_->output());
    if (std::fread(frame.values().data(), frame.size(), 1, ffmpeg_->output()) == 1) return frame;
  }
  const bool succeeded = ffmpeg_->finish();
  ffmpeg_.reset();
  if (!succeeded) throw FileError(path_, "ffmpeg cannot read it: it is no video, or damaged");
  return {};
}

void require_video_extension(const Path& path) { output_options(path); }

Recording::Recording(const Path& path, Index width, Index height)
    : file_(path),
      ffmpeg_(ffmpeg(fmt::format("-y -f rawvideo -pix_fmt rgb24 -s {}x{} -r 30 -i pipe:0 {}", width,
                                 height, output_options(path)),
                     file_.temporary()),
              "recording needs the package ffmpeg") {}

void Recording::add(const ColourImage& frame) {
  if (!ffmpeg_.write(
          {reinterpret_cast<const char*>(frame.values().data()), frame.values().size_bytes()})) {
    throw FileError(file_.path(), "ffmpeg cannot write it");
  }
}

void Recording::finish() {
  if (!ffmpeg_.finish()) throw FileError(file_.path(), "ffmpeg cannot write it");
  file_.commit();
}

}  // namespace texelnet::io
