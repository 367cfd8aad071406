#pragma once

#include <optional>

#include "core/progress.h"
#include "core/target.h"
#include "som/placement.h"

namespace texelnet::som {

/// Moves the units of a map, or the prototypes of a classifier. They stay on its device.
class Trainer {
 public:
  explicit Trainer(Index steps) : steps_(steps) {}
  virtual ~Trainer() = default;

  Index steps() const { return steps_; }
  Index steps_done() const { return done_; }

  /// Takes `count` steps, or those that are left. It may return before the device has finished.
  void step(Index count) {
    count = std::min(count, steps_ - done_);
    if (count > 0) run(done_, count);
    done_ += count;
  }

  /// For a trainer that has started from the units of a checkpoint.
  void resume_after(Index steps) { done_ = steps; }

  /// Takes all steps that are left, with a report every tenth of a second or so.
  void step_to_end(const Progress& progress) {
    for (Index piece = progress ? 1 : steps_; done_ < steps_;) {
      const Stopwatch watch;
      step(piece);
      if (watch.seconds() < 0.05) piece = std::min(2 * piece, divide_up(steps_, 100));
      if (progress) progress(done_, steps_);
    }
  }

  Matrix<float> finish(const Progress& progress = {}) {
    step_to_end(progress);
    return units();
  }

  /// Places its own rows on the map as it is now, if it can do so faster than a new search.
  virtual std::optional<Placement> place_rows() { return std::nullopt; }

  /// One a row.
  virtual Matrix<float> units() = 0;

  /// Hands the same to a renderer.
  virtual void publish(Target& target) = 0;

 private:
  virtual void run(Index first, Index count) = 0;

  Index steps_, done_ = 0;
};

}  // namespace texelnet::som
