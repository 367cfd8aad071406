#pragma once

#include "core/progress.h"
#include "core/target.h"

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

  /// Takes all steps that are left.
  Matrix<float> finish(const Progress& progress = {}) {
    while (done_ < steps_) {
      step(progress ? divide_up(steps_, 100) : steps_);
      if (progress) progress(done_, steps_);
    }
    return units();
  }

  /// One a row.
  virtual Matrix<float> units() = 0;

  /// Hands the same to a renderer.
  virtual void publish(Target& target) = 0;

 private:
  virtual void run(Index first, Index count) = 0;

  Index steps_, done_ = 0;
};

}  // namespace texelnet::som
