#include "viewer/session.h"

#include <fmt/core.h>

#include "io/file/outputs.h"
#include "io/image/image.h"
#include "io/image/video.h"
#include "jobs/settings.h"

namespace texelnet::viewer {
namespace {

void check_view(const ViewSettings& settings, const std::vector<std::string>& inputs) {
  io::require_extension(settings.screenshot, {".png"});
  if (!settings.record.empty()) io::require_video_extension(settings.record);
  if (settings.steps && (settings.is_windowed() || !settings.record.empty())) {
    throw UsageError("--steps is for --screenshot alone");
  }
  if (settings.camera.size() > 3) throw UsageError("--camera takes a zoom, a yaw and a pitch");
  if (!settings.camera.empty() && settings.camera[0] <= 0) {
    throw UsageError("the zoom of --camera must be more than 0");
  }
  io::check_outputs(inputs, {settings.screenshot, settings.record, settings.output});
}

glm::ivec2 window_size(const ViewSettings& settings) {
  const auto [width, height] = jobs::parse_sides(settings.window);
  if (std::min(width, height) < 120 || std::max(width, height) > 8192) {
    throw UsageError("a side of --window is from 120 to 8192 pixels");
  }
  return {width, height};
}

TrainingOptions checked_options(const ViewSettings& settings,
                                const std::vector<std::string>& inputs,
                                const io::Path& default_output) {
  check_view(settings, inputs);
  TrainingOptions options = settings.training;
  options.output = settings.output.empty() ? default_output : io::Path(settings.output);
  for (int number = 2; settings.output.empty() && exists(options.output); ++number) {
    options.output = fmt::format("{}{}{}", default_output.stem().string(), number,
                                 default_output.extension().string());
  }
  const std::array camera{&options.camera.zoom, &options.camera.yaw, &options.camera.pitch};
  for (std::size_t i = 0; i < settings.camera.size(); ++i) *camera.at(i) = settings.camera[i];
  options.camera.pitch = std::clamp(options.camera.pitch, -89.0F, 89.0F);
  return options;
}

}  // namespace

void ViewSettings::declare(SettingList& list, const std::string& saved) {
  list.option("--screenshot", screenshot, "Open no window, and draw one frame into this .png");
  list.option("--record", record,
              "Open no window, and draw a film into this .mp4, .mkv, .webm or .gif");
  list.option("--frames", frames, "The length of the film in frames, at 30 a second")
      .between(1, 1e6);
  list.option("--window", window, "The size of the window or the picture, in pixels");
  list.option("--camera", camera,
              "The view as ZOOM[,YAW[,PITCH]], with the angles in degrees (1,30,30)")
      .comma_separated()
      .between(-360, 2000);
  list.option("-o,--output", output,
              "Where Save writes the " + saved + "; with no window, it is written at the end");
  list.flag("--upload", upload, "Copy CUDA's results through the host, to compare the speed");
}

void ViewSettings::declare_training(SettingList& list) {
  declare(list, "model");
  list.option("--steps", steps, "The steps to train before the screenshot (all)").between(0, 1e15);
  list.option("--speed", training.speed, "The most steps a second in a window (no limit)")
      .between(1e-3, 1e12);
  list.flag("--paused", training.paused, "Open the window with the training paused");
}

Session::Session(const ViewSettings& settings, const std::vector<std::string>& inputs,
                 const io::Path& default_output, const std::string& backend, Reporter& reporter)
    : settings_(settings),
      options_(checked_options(settings, inputs, default_output)),
      reporter_(reporter),
      viewer_(window_size(settings), settings.is_windowed(),
              backends::capabilities(backend).device_memory) {}

void Session::opened(const Processor& backend, const gl::Sharing& sharing) {
  result_.backend = backend;
  result_.shared = sharing.detour().empty();
  if (!result_.shared && !std::exchange(has_told_of_upload_, true)) {
    reporter_.note("what is drawn is uploaded from the host, because " + sharing.detour());
  }
}

const gl::Sharing& Session::share(const Processor& backend) {
  sharing_ = backends::make_sharing(backend, settings_.upload);
  opened(backend, *sharing_);
  return *sharing_;
}

ViewResult Session::run(const std::unique_ptr<Scene>& scene) {
  const Index bytes_before = backends::downloaded_bytes();
  if (settings_.is_windowed()) {
    reporter_.catch_interrupts();
    result_.frames = viewer_.show(*scene, [&] { return reporter_.interrupted(); });
  } else if (!settings_.record.empty()) {
    result_.frames = viewer_.record(*scene, settings_.record, settings_.frames,
                                    reporter_.interruptible_progress("recording"));
  } else {
    scene->advance(settings_.steps.value_or(PTRDIFF_MAX));
    viewer_.draw(*scene);
  }
  result_.downloaded_bytes = backends::downloaded_bytes() - bytes_before;
  if (!settings_.screenshot.empty()) io::write_colour(settings_.screenshot, viewer_.picture());
  if (!settings_.is_windowed() && !settings_.output.empty()) scene->save();
  result_.renderer = gl::renderer();
  result_.file = settings_.record.empty() ? settings_.screenshot : settings_.record;
  result_.status = scene->status();
  result_.figures = scene->figures();
  return result_;
}

}  // namespace texelnet::viewer
