#include "io/image/video.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/strings.h"
#include "io/image/image.h"

namespace texelnet::io {
namespace {

/// A command line of ffmpeg's. Options hold no user's text, and a file is never taken for one.
class FfmpegCall {
 public:
  explicit FfmpegCall(std::string_view program = "ffmpeg -nostdin") {
    options(program).options("-v error");
  }

  FfmpegCall& options(std::string_view text) {
    for (const std::string_view word : split(text, " ")) words_.emplace_back(word);
    return *this;
  }
  FfmpegCall& file(const Path& path) {
    words_.push_back("file:" + path.string());
    return *this;
  }
  FfmpegCall& input(const Path& path) { return options("-protocol_whitelist file -i").file(path); }
  FfmpegCall& frames_from_pipe(Index width, Index height, std::array<int, 2> rate) {
    return options(fmt::format("-y -f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i pipe:0", width,
                               height, fmt::join(rate, "/")));
  }

  const std::vector<std::string>& words() const { return words_; }

 private:
  std::vector<std::string> words_;
};

constexpr const char* needs_ffmpeg = "reading video needs the package ffmpeg";
constexpr const char* even_sides = "pad=ceil(iw/2)*2:ceil(ih/2)*2";

std::string container_of(const Path& path) {
  require_video_extension(path);
  return extension(path) == ".mkv" ? "matroska" : extension(path).substr(1);
}

std::string recording_options(const Path& path) {
  if (container_of(path) == "gif") return "-f gif";
  return fmt::format("-vf {} -pix_fmt yuv420p -f {}", even_sides, container_of(path));
}

std::string copying_options(const Path& path, const VideoSource& source) {
  if (container_of(path) == "gif") return "-map 0:v -f gif";
  // Players guess the colours of an untagged video from its size, which a network may change.
  return fmt::format(
      "-map 0:v -map 1:a? -map_metadata 1{} -vf {},scale=out_color_matrix=bt709,setsar={}:10000 "
      "-colorspace bt709 -pix_fmt yuv420p -crf 16 -b:v 0 -f {}",
      extension(path) == extension(source.path) ? " -map 1:s? -c:a copy -c:s copy" : "", even_sides,
      fmt::join(source.pixel_aspect, "/"), container_of(path));
}

void start_decoder(std::optional<Process>& ffmpeg, const Path& path, const std::string& options) {
  require_readable(path);
  FfmpegCall call;
  call.options("-xerror").input(path).options("-map 0:v:0 " + options + " -f image2pipe pipe:1");
  with_file_context(path, [&] { ffmpeg.emplace(call.words(), needs_ffmpeg); });
}

/// From a stream of PGM or PPM images.
template <class Pixel>
std::optional<Matrix<Pixel>> read_frame(std::optional<Process>& ffmpeg, const Path& path) {
  if (!ffmpeg) return {};
  int width = 0;
  int height = 0;
  if (std::fscanf(ffmpeg->output(), "P%*1[56] %9d %9d 255", &width, &height) == 2) {
    if (Index{width} * height > max_pixels) throw FileError(path, "the frames are too large");
    Matrix<Pixel> frame(height, width);
    std::fgetc(ffmpeg->output());
    if (std::fread(frame.values().data(), frame.values().size_bytes(), 1, ffmpeg->output()) == 1)
      return frame;
  }
  const bool succeeded = ffmpeg->finish();
  const std::string failure = succeeded ? "" : ffmpeg->failure();
  ffmpeg.reset();
  if (!succeeded) throw FileError(path, "it is no video, or damaged; " + failure);
  return {};
}

}  // namespace

Video::Video(const Path& path) : path_(path) {
  start_decoder(ffmpeg_, path, "-fps_mode passthrough -vcodec pgm -pix_fmt gray");
}

std::optional<GreyImage> Video::next() { return read_frame<std::uint8_t>(ffmpeg_, path_); }

VideoSource::VideoSource(Path file) : path(std::move(file)) {
  require_readable(path);
  FfmpegCall call("ffprobe");
  call.input(path).options(
      "-select_streams v:0 -of default=noprint_wrappers=1 -show_entries "
      "stream=avg_frame_rate,r_frame_rate,sample_aspect_ratio:format=duration");
  const std::string facts = with_file_context(path, [&] {
    Process ffprobe(call.words(), needs_ffmpeg);
    std::string text = ffprobe.read_all();
    if (!ffprobe.finish()) throw Error("it is no video, or damaged; " + ffprobe.failure());
    if (text.find("frame_rate") == std::string::npos) throw Error("it holds no video");
    return text;
  });
  const auto value = [&](std::string_view key) {
    const std::size_t at = facts.find(key);
    return at == std::string::npos ? "" : &facts[at + key.size()];
  };
  const auto read_fraction = [&](std::string_view key, std::array<int, 2>& fraction) {
    int above = 0;
    int below = 0;
    if (std::sscanf(value(key), "%9d%*c%9d", &above, &below) == 2 && above > 0 && below > 0)
      fraction = {above, below};
  };
  read_fraction("r_frame_rate=", rate);
  read_fraction("avg_frame_rate=", rate);
  read_fraction("sample_aspect_ratio=", pixel_aspect);
  frames = Index(std::clamp(std::atof(value("duration=")) * rate[0] / rate[1], 0.0, 1e12));
}

ColourVideo::ColourVideo(const VideoSource& source) : path_(source.path) {
  start_decoder(
      ffmpeg_, path_,
      fmt::format("-fps_mode cfr -r {} -vcodec ppm -pix_fmt rgb24", fmt::join(source.rate, "/")));
}

std::optional<ColourImage> ColourVideo::next() { return read_frame<Rgb>(ffmpeg_, path_); }

bool is_recording_name(const Path& path) {
  const std::string ending = extension(path);
  return ending == ".mp4" || ending == ".mkv" || ending == ".webm" || ending == ".gif";
}

void require_video_extension(const Path& path) {
  if (!is_recording_name(path))
    throw UsageError(path.string() + ": the name must end in .mp4, .mkv, .webm or .gif");
}

Recording::Recording(const Path& path, Index width, Index height)
    : file_(path),
      ffmpeg_(FfmpegCall()
                  .frames_from_pipe(width, height, {30, 1})
                  .options(recording_options(path))
                  .file(file_.temporary())
                  .words(),
              "recording needs the package ffmpeg") {}

Recording::Recording(const Path& path, Index width, Index height, const VideoSource& source)
    : file_(path),
      ffmpeg_(FfmpegCall()
                  .frames_from_pipe(width, height, source.rate)
                  .input(source.path)
                  .options(copying_options(path, source))
                  .file(file_.temporary())
                  .words(),
              "recording needs the package ffmpeg") {}

void Recording::add(const ColourImage& frame) {
  const std::span pixels = frame.values();
  if (ffmpeg_.write({reinterpret_cast<const char*>(pixels.data()), pixels.size_bytes()})) return;
  ffmpeg_.finish();
  throw FileError(file_.path(), ffmpeg_.failure());
}

void Recording::finish() {
  if (!ffmpeg_.finish()) throw FileError(file_.path(), ffmpeg_.failure());
  file_.commit();
}

}  // namespace texelnet::io
