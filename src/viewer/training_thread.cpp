#include "viewer/training_thread.h"

#include <utility>

#include "core/progress.h"

namespace texelnet::viewer {
namespace {

constexpr double piece_seconds = 0.012;

}  // namespace

TrainingThread::TrainingThread(SteppableTrainer& trainer, Index steps)
    : steppable_(trainer), steps_(steps), thread_([this] { serve(); }) {}

template <class Change>
void TrainingThread::command(Change change) {
  const std::scoped_lock lock(mutex_);
  change();
  busy_ = !failure_;
  changed_.notify_all();
}

TrainingThread::~TrainingThread() {
  command([&] { commands_.stop = true; });
  thread_.join();
}

bool TrainingThread::is_busy() const {
  const std::scoped_lock lock(mutex_);
  return busy_;
}

void TrainingThread::pause(bool paused) {
  command([&] { std::tie(commands_.paused, commands_.credit) = std::pair(paused, 0); });
}

void TrainingThread::step(Index steps) {
  command([&] {
    commands_.paused = true;
    commands_.credit += steps;
  });
}

void TrainingThread::limit(double speed) {
  command([&] { commands_.speed = speed; });
}

void TrainingThread::restart() {
  command([&] { std::tie(commands_.restart, commands_.credit) = std::pair(true, 0); });
}

void TrainingThread::save() {
  command([&] { commands_.save = true; });
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !commands_.save || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  if (save_failure_) std::rethrow_exception(std::exchange(save_failure_, nullptr));
}

void TrainingThread::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !busy_; });
  if (failure_) std::rethrow_exception(failure_);
}

bool TrainingThread::take(Status& status) {
  if (const std::scoped_lock lock(mutex_); failure_) std::rethrow_exception(failure_);
  const std::scoped_lock lock(exchange_);
  if (!std::exchange(fresh_, false)) return false;
  steppable_.flip();
  status = published_;
  return true;
}

void TrainingThread::publish(bool insist) {
  std::unique_lock lock(exchange_, std::try_to_lock);
  if (!lock && !insist) return;
  if (!lock) lock.lock();
  if (published_.run == status_.run && published_.steps == status_.steps &&
      published_.finished == status_.finished)
    return;
  steppable_.publish();
  published_ = status_;
  fresh_ = true;
}

void TrainingThread::serve() try {
  std::unique_lock lock(mutex_);
  while (!commands_.stop) {
    const auto has_work = [&] {
      return commands_.stop || commands_.restart || commands_.save ||
             (!status_.finished && (!commands_.paused || commands_.credit > 0));
    };
    if (!has_work()) {
      publish(true);
      busy_ = false;
      changed_.notify_all();
      changed_.wait(lock, [&] { return busy_; });
      continue;
    }
    const Commands commands = commands_;
    commands_.restart = false;
    const Index before = status_.steps;
    const auto start = std::chrono::steady_clock::now();
    lock.unlock();
    execute(commands);
    lock.lock();
    if (commands.restart) continue;
    const Index taken = status_.steps - before;
    if (commands.paused)
      commands_.credit = status_.finished ? 0 : std::max<Index>(commands_.credit - taken, 0);
    if (commands.save) commands_.save = false;
    changed_.notify_all();
    if (commands.speed > 0 && !commands.paused) {
      changed_.wait_until(lock,
                          start + std::chrono::duration<double>(double(taken) / commands.speed));
    }
  }
} catch (...) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
  busy_ = false;
  changed_.notify_all();
}

void TrainingThread::execute(const Commands& commands) {
  if (commands.restart) {
    steppable_.restart();
    status_ = {status_.run + 1};
    publish(true);
  } else if (commands.save) {
    try {
      steppable_.save();
    } catch (const std::exception&) {
      const std::scoped_lock lock(mutex_);
      save_failure_ = std::current_exception();
    }
  } else {
    Index count = commands.paused ? std::min(piece_, commands.credit) : piece_;
    if (commands.speed > 0 && !commands.paused)
      count = std::clamp<Index>(Index(commands.speed / 60), 1, count);
    if (steps_ > 0) count = std::min(count, steps_ - status_.steps);
    const Stopwatch watch;
    const Index taken = steppable_.advance(count);
    const double seconds = watch.seconds();
    piece_ =
        std::clamp<Index>(Index(double(count) * piece_seconds / (seconds + 1e-6)), 1, 4 * piece_);
    status_.steps += taken;
    status_.seconds += seconds;
    status_.finished = taken < count || status_.steps == steps_;
    publish(commands.speed > 0);
  }
}

}  // namespace texelnet::viewer
