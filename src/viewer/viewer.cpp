#include "viewer/viewer.h"

#include <fmt/core.h>

#include <thread>

#include "core/error.h"
#include "core/strings.h"
#include "io/image/image.h"
#include "io/image/video.h"
#include "viewer/annotations.h"

namespace texelnet::viewer {

Viewer::Viewer(glm::ivec2 size, bool windowed, bool with_cuda)
    : size_(size),
      window_(windowed ? std::make_unique<Window>(size) : nullptr),
      context_(gl::Context::acquire(with_cuda ? 0 : -1)),
      interface_(window_ ? window_->scale() : 1) {}

Area Viewer::draw(Scene& scene, const Input& input) {
  const Area area = interface_.begin(size_, input);
  scene.prepare(input);
  frame_.begin(size_);
  scene.draw(area, input);
  say(message_);
  interface_.end();
  frame_.end();
  return area;
}

Index Viewer::show(Scene& scene, const std::function<bool()>& stop) {
  using Clock = std::chrono::steady_clock;
  const auto period =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / frame_rate));
  constexpr double idle_wait = 0.25;
  scene.play();
  Index frames = 0;
  bool was_touched = true;  // Widgets show what was done to them a frame later.
  for (auto due = Clock::now(); !stop() && !(window_ && window_->is_closing());) {
    std::this_thread::sleep_until(due);
    due = std::max(due + period, Clock::now() - period);
    if (!window_) {
      draw(scene);
      gl::finish();
      ++frames;
      continue;
    }
    const bool is_idle = !was_touched && (size_.x == 0 || !scene.is_running());
    const Input input = window_->wait(is_idle ? idle_wait : 0);
    was_touched = !input.keys.empty() || input.motion != glm::vec2(0) || input.buttons[0];
    size_ = window_->size();
    if (size_.x == 0 || size_.y == 0) continue;
    draw(scene, input);
    if (input.typed('p')) take_picture();
    frame_.present();
    window_->swap();
    window_->set_title("texelnet: " + valid_utf8(scene.status()));
    ++frames;
  }
  if (window_) window_->hide();  // The last step may take a while.
  return frames;
}

void Viewer::take_picture() {
  io::Path path;
  for (int number = 1; path.empty() || exists(path); ++number)
    path = fmt::format("texelnet-{}.png", number);
  try {
    io::write_colour(path, picture());
    message_ = "saved " + path.string();
  } catch (const Error& error) {
    message_ = error.what();
  }
}

Index Viewer::record(Scene& scene, const io::Path& path, Index frames, const Progress& progress) {
  io::Recording recording(path, size_.x, size_.y);
  Index number = 0;
  for (; scene.seek(number, frames); ++number) {
    draw(scene);
    recording.add(picture());
    if (progress) progress(number + 1, frames);
  }
  recording.finish();
  return number;
}

}  // namespace texelnet::viewer
