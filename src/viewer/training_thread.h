#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/portable.h"

namespace texelnet::viewer {

/// Training that can be watched. All but `flip` is called on the training thread.
class SteppableTrainer {
 public:
  virtual ~SteppableTrainer() = default;

  virtual void restart() = 0;

  /// Takes steps, and waits for the device. Returns their number, which is less at the end.
  virtual Index advance(Index steps) = 0;

  virtual void save() = 0;

  // These two never overlap.

  virtual void publish() = 0;

  /// On the renderer's thread: brings what was published to the front.
  virtual void flip() = 0;
};

/// Runs a trainer on a thread of its own, in pieces of about a hundredth of a second, and publishes
/// after each. It never waits for a frame. It starts paused.
class TrainingThread {
 public:
  /// The state of the buffer that is being drawn.
  struct Status {
    Index run = 0;  ///< counts the restarts
    Index steps = 0;
    double seconds = 0;  ///< that they took
    bool finished = false;
  };

  /// `steps` is 0 if only the trainer knows.
  TrainingThread(SteppableTrainer& trainer, Index steps);
  ~TrainingThread();
  TrainingThread(const TrainingThread&) = delete;
  TrainingThread& operator=(const TrainingThread&) = delete;

  bool is_paused() const { return commands_.paused; }
  bool is_busy() const;

  void pause(bool paused);

  /// Pauses after this many more.
  void step(Index steps);

  /// Steps a second; 0 for no limit.
  void limit(double speed);

  void restart();

  /// Waits for it, and throws what it threw.
  void save();

  /// Waits until there is nothing to do, and throws what the trainer threw.
  void wait();

  /// Flips the trainer if it has published since the last time.
  bool take(Status& status);

 private:
  struct Commands {
    bool paused = true, restart = true, save = false, stop = false;
    Index credit = 0;  ///< steps to take though paused
    double speed = 0;
  };

  template <class Change>
  void command(Change change);
  void serve();
  void execute(const Commands& commands);
  void publish(bool insist);

  SteppableTrainer& steppable_;
  Index steps_, piece_ = 1;
  Status status_;  ///< the thread's own

  mutable std::mutex mutex_;  ///< for the next four
  Commands commands_;
  bool busy_ = true;
  std::exception_ptr failure_, save_failure_;
  std::condition_variable changed_;

  std::mutex exchange_;  ///< for publishing and flipping, and the next two
  Status published_;
  bool fresh_ = false;

  std::thread thread_;
};

}  // namespace texelnet::viewer
