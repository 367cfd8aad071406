#pragma once

#include <optional>

#include "viewer/scenes.h"
#include "viewer/training_thread.h"

namespace texelnet::viewer {

struct TrainingSummary {
  std::string title, unit;  ///< `unit` is the plural for steps
  Index steps = 0;          ///< 0 if that is not known
  Index stride = 1;         ///< steps for one press of the button
  std::string error_name, error_key;
};

/// What the scenes that train have in common: a thread, its controls, and the error curve.
class TrainingScene : public Scene {
 public:
  void prepare(const Input& input) final;
  void draw(const Area& area, const Input& input) final;
  void play() override;
  bool is_running() const override { return training_thread_.is_busy() || is_stale_; }
  bool seek(Index number, Index frames) override;
  void advance(Index steps) override;
  void save() override { training_thread_.save(); }
  std::string status() const override;
  std::map<std::string, double> figures() const override;

 protected:
  TrainingScene(const Processor& backend, const gl::Sharing& sharing, TrainingOptions options,
                TrainingSummary setup, std::unique_ptr<SteppableTrainer> trainer);

  template <class Kind>
  const Kind& trainer() const {
    return static_cast<const Kind&>(*steppable_);
  }

  /// Of what is in front. It is not asked for in every frame.
  virtual std::optional<float> measure_error() = 0;

  /// Lays out its own controls, and draws. `fresh` tells of a flip.
  virtual void show(const Area& area, const Input& input, bool fresh) = 0;

 private:
  void update();
  void control(const Input& input);

  TrainingOptions options_;
  TrainingSummary setup_;
  std::string device_, route_, message_;
  std::unique_ptr<SteppableTrainer> steppable_;
  TrainingThread training_thread_;
  TrainingThread::Status status_;
  std::vector<glm::vec2> errors_;
  Stopwatch since_measured_;
  Index ordered_ = 0, measured_run_ = 0;
  bool is_stale_ = true, flipped_ = false;
};

}  // namespace texelnet::viewer
