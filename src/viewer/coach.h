#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/portable.h"

namespace texelnet::viewer {

/// Training that can be watched. All but `flip` is called on the coach's thread.
class Lesson {
 public:
  virtual ~Lesson() = default;

  virtual void restart() = 0;

  /// Takes steps, and waits for the device. Returns their number, which is less at the end.
  virtual Index advance(Index steps) = 0;

  virtual void save() = 0;

  // These two never overlap.

  virtual void publish() = 0;

  /// On the renderer's thread: brings what was published to the front.
  virtual void flip() = 0;
};

/// Runs a lesson on a thread of its own, in pieces of about a hundredth of a second, and publishes
/// after each. It never waits for a frame. It starts paused.
class Coach {
 public:
  /// As of what is in front.
  struct Status {
    Index run = 0;  ///< counts the restarts
    Index steps = 0;
    double seconds = 0;  ///< that they took
    bool finished = false;
  };

  /// `steps` is 0 if only the lesson knows.
  Coach(Lesson& lesson, Index steps);
  ~Coach();
  Coach(const Coach&) = delete;
  Coach& operator=(const Coach&) = delete;

  bool is_paused() const { return orders_.paused; }
  bool is_busy() const;

  void pause(bool paused);

  /// Pauses after this many more.
  void step(Index steps);

  /// Steps a second; 0 for no limit.
  void limit(double speed);

  void restart();

  /// Waits for it, and throws what it threw.
  void save();

  /// Waits until there is nothing to do, and throws what the lesson threw.
  void wait();

  /// Flips the lesson if it has published since the last time.
  bool take(Status& status);

 private:
  struct Orders {
    bool paused = true, restart = true, save = false, stop = false;
    Index credit = 0;  ///< steps to take though paused
    double speed = 0;
  };

  template <class Change>
  void order(Change change);
  void serve();
  void obey(const Orders& orders);
  void publish(bool insist);

  Lesson& lesson_;
  Index steps_, piece_ = 1;
  Status status_;  ///< the thread's own

  mutable std::mutex mutex_;  ///< for the next four
  Orders orders_;
  bool busy_ = true;
  std::exception_ptr failure_, save_failure_;
  std::condition_variable changed_;

  std::mutex exchange_;  ///< for publishing and flipping, and the next two
  Status published_;
  bool fresh_ = false;

  std::thread thread_;
};

}  // namespace texelnet::viewer
