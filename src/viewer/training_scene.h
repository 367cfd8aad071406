#pragma once

#include <optional>

#include "viewer/coach.h"
#include "viewer/scenes.h"

namespace texelnet::viewer {

struct Course {
  std::string title, unit;  ///< `unit` is the plural for steps
  Index steps = 0;          ///< 0 if that is not known
  Index stride = 1;         ///< steps for one press of the button
  std::string error_name, error_key;
};

/// What the scenes that train have in common: a coach, its controls, and the error curve.
class TrainingScene : public Scene {
 public:
  void prepare(const Input& input) final;
  void draw(const Area& area, const Input& input) final;
  void play() override;
  bool is_running() const override { return coach_.is_busy() || is_stale_; }
  bool seek(Index number, Index frames) override;
  void advance(Index steps) override;
  void save() override { coach_.save(); }
  std::string status() const override;
  std::map<std::string, double> figures() const override;

 protected:
  TrainingScene(const Processor& backend, const gl::Sharing& sharing, TrainingOptions options,
                Course course, std::unique_ptr<Lesson> lesson);

  template <class Kind>
  const Kind& lesson() const {
    return static_cast<const Kind&>(*lesson_);
  }

  /// Of what is in front. It is not asked for in every frame.
  virtual std::optional<float> measure_error() = 0;

  /// Lays out its own controls, and draws. `fresh` tells of a flip.
  virtual void show(const Area& area, const Input& input, bool fresh) = 0;

 private:
  void update();
  void control(const Input& input);

  TrainingOptions options_;
  Course course_;
  std::string device_, route_, message_;
  std::unique_ptr<Lesson> lesson_;
  Coach coach_;
  Coach::Status status_;
  std::vector<glm::vec2> errors_;
  Stopwatch since_measured_;
  Index ordered_ = 0, measured_run_ = 0;
  bool is_stale_ = true, flipped_ = false;
};

}  // namespace texelnet::viewer
