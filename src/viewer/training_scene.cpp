#include "viewer/training_scene.h"

#include <fmt/core.h>
#include <imgui.h>

#include "viewer/annotations.h"

namespace texelnet::viewer {
namespace {

constexpr double measuring_period = 0.1;
constexpr std::size_t most_errors = 1000;
constexpr Index first_errors = 24;  ///< points on the curve of a picture taken with no window

std::string short_number(double value) {
  if (value >= 1e6) return fmt::format("{:.3g} million", value / 1e6);
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

TrainingScene::TrainingScene(const Processor& backend, const gl::Sharing& sharing,
                             TrainingOptions options, TrainingSummary setup,
                             std::unique_ptr<SteppableTrainer> trainer)
    : options_(std::move(options)),
      setup_(std::move(setup)),
      device_(fmt::format("{}: {}", backend.name(), backend.device().name)),
      route_(sharing.detour().empty() ? "drawn from shared buffers" : "drawn from uploads"),
      steppable_(std::move(trainer)),
      training_thread_(*steppable_, setup_.steps) {
  training_thread_.limit(options_.speed);
}

void TrainingScene::play() {
  training_thread_.wait();
  update();
  training_thread_.pause(options_.paused);
}

bool TrainingScene::seek(Index number, Index frames) {
  if (number == frames || status_.finished) return false;
  // Most happens early, so the first frames are closer together.
  const double share = frames > 1 ? std::pow(double(number) / double(frames - 1), 2) : 1;
  const Index goal = setup_.steps > 0 ? Index(share * double(setup_.steps)) : number + 1;
  training_thread_.step(goal - std::exchange(ordered_, goal));
  training_thread_.wait();
  update();
  return setup_.steps > 0 || status_.steps == goal;
}

void TrainingScene::advance(Index steps) {
  if (setup_.steps > 0) steps = std::min(steps, setup_.steps);
  for (Index i = 0, done = 0; !status_.finished && (i == 0 || done < steps); ++i) {
    const Index goal = setup_.steps > 0 ? steps * i * i / (first_errors * first_errors) : i;
    training_thread_.step(goal - std::exchange(done, goal));
    training_thread_.wait();
    update();
  }
}

void TrainingScene::update() {
  const bool idle = !training_thread_.is_busy();
  if (training_thread_.take(status_)) is_stale_ = flipped_ = true;
  if (status_.run == 0) return;
  if (std::exchange(measured_run_, status_.run) != status_.run) errors_.clear();
  if (is_stale_ && (idle || errors_.empty() || since_measured_.seconds() > measuring_period)) {
    if (errors_.size() == most_errors) {
      for (std::size_t i = 0; i < most_errors / 2; ++i) errors_[i] = errors_[2 * i];
      errors_.resize(most_errors / 2);
    }
    const bool is_new = errors_.empty() || errors_.back().x != float(status_.steps);
    if (const std::optional<float> error = is_new ? measure_error() : std::nullopt)
      errors_.emplace_back(status_.steps, *error);
    since_measured_ = {};
    is_stale_ = false;
  }
  is_stale_ |= !idle;  // What comes before it rests must be taken.
}

void TrainingScene::control(const Input& input) {
  if (button(training_thread_.is_paused() ? "Run###run" : "Pause###run", input, ' '))
    training_thread_.pause(!training_thread_.is_paused());
  ImGui::SameLine();
  if (button("Step", input, '.')) training_thread_.step(setup_.stride);
  ImGui::SameLine();
  if (button("Reset", input, 'r')) training_thread_.restart();
  ImGui::SameLine();
  if (button("Save", input, 's')) {
    try {
      save();
      message_ = "saved " + options_.output.string();
    } catch (const Error& error) {
      message_ = error.what();
    }
  }
  const float fastest = setup_.stride > 1 ? 1e7F : 1000;
  float speed = options_.speed > 0 ? std::min(float(options_.speed), fastest) : fastest;
  const std::string words = options_.speed > 0
                                ? fmt::format("at most {} a second", short_number(options_.speed))
                                : "full speed";
  ImGui::SetNextItemWidth(-1);
  if (ImGui::SliderFloat("##speed", &speed, 1, fastest, words.c_str(),
                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoRoundToFormat |
                             ImGuiSliderFlags_NoInput)) {
    training_thread_.limit(options_.speed = speed < fastest ? speed : 0);
  }
}

void TrainingScene::prepare(const Input& input) {
  control(input);
  update();
}

void TrainingScene::draw(const Area& area, const Input& input) {
  heading(setup_.title);
  hint(device_ + "; " + route_);
  if (status_.run == 0) return;
  say(status());
  hint(fmt::format("{} {} a second",
                   short_number(double(status_.steps) / std::max(status_.seconds, 1e-9)),
                   setup_.unit));
  show(area, input, std::exchange(flipped_, false));
  curve(setup_.error_name, errors_, setup_.unit, float(std::max(setup_.steps, status_.steps)));
  heading("Keys");
  hint("space pauses, full stop steps, R resets, S saves, P takes a picture, F fits the view");
  say(message_);
}

std::string TrainingScene::status() const {
  return fmt::format("{} {}, {}", status_.steps, setup_.unit,
                     status_.finished ? "finished"
                     : training_thread_.is_busy() || is_stale_ || !training_thread_.is_paused()
                         ? "training"
                         : "paused");
}

std::map<std::string, double> TrainingScene::figures() const {
  std::map<std::string, double> all{{"steps", status_.steps},
                                    {"training_seconds", status_.seconds}};
  if (!errors_.empty()) all[setup_.error_key] = errors_.back().y;
  return all;
}

}  // namespace texelnet::viewer
