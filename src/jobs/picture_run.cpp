#include "jobs/picture_run.h"

#include <fmt/core.h>

#include <deque>
#include <future>

#include "io/file/outputs.h"
#include "io/image/image.h"
#include "io/image/image_folders.h"
#include "io/image/video.h"
#include "mlp/picture_graph.h"

namespace texelnet::jobs {
namespace {

/// The most pixels that may wait to be run or to be written, beyond one picture each.
constexpr Index waiting_pixels = 100'000'000;

struct Picture {
  ColourImage pixels;
  io::Resolution resolution;
  bool is_grey = false;
};

Picture read_picture(const io::Path& path) {
  io::Page page = io::read_page(path, io::Colours::kept);
  const bool is_grey = page.colour.empty();
  return {is_grey ? io::coloured(page.grey) : std::move(page.colour), page.resolution, is_grey};
}

void write_picture(const io::Path& path, const Picture& picture) {
  if (!picture.is_grey) return io::write_colour(path, picture.pixels, picture.resolution);
  GreyImage grey(picture.pixels.rows(), picture.pixels.columns());
  std::ranges::transform(picture.pixels.values(), grey.values().begin(),
                         [](const Rgb& rgb) { return rgb[1]; });
  io::write_grey(path, grey, picture.resolution);
}

/// Runs pictures of any size. The first one chooses the back end, for `count` of its size.
class PictureRunner {
 public:
  PictureRunner(const mlp::GraphModel& model, const RunSettings& settings, Reporter& reporter,
                Index count)
      : model_(model), settings_(settings), reporter_(reporter), count_(count) {
    try {
      graph_ = mlp::picture_graph(model);
    } catch (const Error& error) {
      throw FileError(settings.model.file,
                      fmt::format("{}; use arrays, with -o NAME.npy", error.what()));
    }
  }

  /// The result keeps the picture's size on paper. Errors about its size name `file`.
  Picture run(const io::Path& file, const Picture& input, const Progress& progress = {}) {
    const Index width = input.pixels.columns();
    const Index height = input.pixels.rows();
    with_file_context(file, [&] { output_sides(graph_, width, height); });
    if (!runner_) {
      runner_.emplace(graph_, settings_.request,
                      backends::Job::graph(graph_, width, height, count_), reporter_);
    }
    Picture output{run_picture(*runner_, input.pixels, progress)};
    output.is_grey = gives_grey(model_, input.is_grey);
    last_ = {last_.count + 1, output.is_grey ? 1 : 3, output.pixels.columns(),
             output.pixels.rows()};
    output.resolution = {int((input.resolution.x * last_.width + width / 2) / width),
                         int((input.resolution.y * last_.height + height / 2) / height)};
    return output;
  }

  bool has_run() const { return last_.count > 0; }
  RunResult result(std::string unit) const { return result_of(*runner_, std::move(unit), last_); }

 private:
  const mlp::GraphModel& model_;
  const RunSettings& settings_;
  Reporter& reporter_;
  Index count_;
  graph::Graph graph_{3};
  std::optional<GraphRunner> runner_;
  mlp::BatchSize last_{0};  ///< the count of all outputs, and the size of the last
};

/// In a format that we write, and that holds colour.
std::string output_name(const io::Path& folder, const io::Path& input) {
  io::Path name = input.filename();
  const std::string extension = io::extension(name);
  if (!io::is_jpeg_name(name) && extension != ".png" && !extension.starts_with(".tif"))
    name.replace_extension(".png");
  return folder / name;
}

}  // namespace

RunResult result_of(const GraphRunner& runner, std::string unit, const mlp::BatchSize& output) {
  return {runner.backend(), runner.method(), runner.seconds(), std::move(unit),
          output.count,     output.channels, output.width,     output.height};
}

RunResult run_on_image(const mlp::GraphModel& model, const RunSettings& settings,
                       Reporter& reporter) {
  io::require_image_extension(settings.output);
  PictureRunner runner(model, settings, reporter, 1);
  write_picture(settings.output, runner.run(settings.data, read_picture(settings.data),
                                            reporter.progress("running")));
  return runner.result("images");
}

RunResult run_on_folder(const mlp::GraphModel& model, const RunSettings& settings,
                        Reporter& reporter) {
  const std::vector<io::Path> files = io::list_images(settings.data);
  PictureRunner runner(model, settings, reporter, std::ssize(files));
  io::require_distinct(settings.data, settings.output);
  std::error_code failure;
  std::filesystem::create_directories(settings.output, failure);
  if (failure) throw FileError(settings.output, failure.message());
  std::vector<std::string> outputs;
  outputs.reserve(files.size());
  for (const io::Path& file : files) outputs.push_back(output_name(settings.output, file));
  io::check_outputs({}, outputs);

  // Other threads decode and encode, which takes longer than a GPU does.
  std::deque<std::future<Picture>> reads;
  std::deque<std::future<void>> writes;
  std::vector<std::string> failures;
  const auto finish_writes = [&](std::size_t left) {
    for (; writes.size() > left; writes.pop_front()) writes.front().get();
  };
  const Progress progress = reporter.progress("running");
  std::size_t ahead = 1;
  for (std::size_t i = 0, next = 0; i < files.size(); ++i) {
    for (; next < files.size() && next <= i + ahead; ++next)
      reads.push_back(std::async(std::launch::async, read_picture, files[next]));
    try {
      Picture output = runner.run(files[i], reads.front().get());
      ahead = std::clamp<Index>(waiting_pixels / output.pixels.size(), 1, cpu_threads());
      writes.push_back(
          std::async(std::launch::async, write_picture, outputs[i], std::move(output)));
    } catch (const FileError& error) {
      if (i + 1 == files.size() && !runner.has_run()) throw;
      failures.emplace_back(error.what());
    }
    reads.pop_front();
    finish_writes(ahead);
    if (progress) progress(Index(i) + 1, std::ssize(files));
  }
  finish_writes(0);
  RunResult result = runner.result("images");
  result.failures = std::move(failures);
  return result;
}

RunResult run_on_video(const mlp::GraphModel& model, const RunSettings& settings,
                       Reporter& reporter) {
  const io::VideoSource source(settings.data);
  PictureRunner runner(model, settings, reporter, source.frames > 0 ? source.frames : 1000);
  io::ColourVideo video(source);
  std::optional<io::Recording> recording;
  const Progress progress = reporter.progress("running");
  const auto read = [&] { return std::async(std::launch::async, [&] { return video.next(); }); };
  std::future<void> written;
  auto next = read();
  for (Index done = 1;; ++done) {
    std::optional<ColourImage> frame = next.get();
    if (!frame) break;
    next = read();
    ColourImage output = runner.run(settings.data, {*std::move(frame)}).pixels;
    if (!recording) recording.emplace(settings.output, output.columns(), output.rows(), source);
    if (written.valid()) written.get();
    written = std::async(std::launch::async, &io::Recording::add, &*recording, std::move(output));
    if (progress) progress(done, std::max(source.frames, done));
  }
  if (!recording) throw FileError(settings.data, "the video has no frames");
  written.get();
  recording->finish();
  return runner.result("frames");
}

}  // namespace texelnet::jobs
