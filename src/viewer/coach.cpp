#include "viewer/coach.h"

#include <utility>

#include "core/progress.h"

namespace texelnet::viewer {
namespace {

constexpr double piece_seconds = 0.012;

}  // namespace

Coach::Coach(Lesson& lesson, Index steps)
    : lesson_(lesson), steps_(steps), thread_([this] { serve(); }) {}

template <class Change>
void Coach::order(Change change) {
  const std::scoped_lock lock(mutex_);
  change();
  busy_ = !failure_;
  changed_.notify_all();
}

Coach::~Coach() {
  order([&] { orders_.stop = true; });
  thread_.join();
}

bool Coach::is_busy() const {
  const std::scoped_lock lock(mutex_);
  return busy_;
}

void Coach::pause(bool paused) {
  order([&] { std::tie(orders_.paused, orders_.credit) = std::pair(paused, 0); });
}

void Coach::step(Index steps) {
  order([&] {
    orders_.paused = true;
    orders_.credit += steps;
  });
}

void Coach::limit(double speed) {
  order([&] { orders_.speed = speed; });
}

void Coach::restart() {
  order([&] { std::tie(orders_.restart, orders_.credit) = std::pair(true, 0); });
}

void Coach::save() {
  order([&] { orders_.save = true; });
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !orders_.save || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  if (save_failure_) std::rethrow_exception(std::exchange(save_failure_, nullptr));
}

void Coach::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !busy_; });
  if (failure_) std::rethrow_exception(failure_);
}

bool Coach::take(Status& status) {
  if (const std::scoped_lock lock(mutex_); failure_) std::rethrow_exception(failure_);
  const std::scoped_lock lock(exchange_);
  if (!std::exchange(fresh_, false)) return false;
  lesson_.flip();
  status = published_;
  return true;
}

void Coach::publish(bool insist) {
  std::unique_lock lock(exchange_, std::try_to_lock);
  if (!lock && !insist) return;
  if (!lock) lock.lock();
  if (published_.run == status_.run && published_.steps == status_.steps &&
      published_.finished == status_.finished)
    return;
  lesson_.publish();
  published_ = status_;
  fresh_ = true;
}

void Coach::serve() try {
  std::unique_lock lock(mutex_);
  while (!orders_.stop) {
    const auto has_work = [&] {
      return orders_.stop || orders_.restart || orders_.save ||
             (!status_.finished && (!orders_.paused || orders_.credit > 0));
    };
    if (!has_work()) {
      publish(true);
      busy_ = false;
      changed_.notify_all();
      changed_.wait(lock, [&] { return busy_; });
      continue;
    }
    const Orders orders = orders_;
    orders_.restart = false;
    const Index before = status_.steps;
    const auto start = std::chrono::steady_clock::now();
    lock.unlock();
    obey(orders);
    lock.lock();
    if (orders.restart) continue;
    const Index taken = status_.steps - before;
    if (orders.paused)
      orders_.credit = status_.finished ? 0 : std::max<Index>(orders_.credit - taken, 0);
    if (orders.save) orders_.save = false;
    changed_.notify_all();
    if (orders.speed > 0 && !orders.paused) {
      changed_.wait_until(lock,
                          start + std::chrono::duration<double>(double(taken) / orders.speed));
    }
  }
} catch (...) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
  busy_ = false;
  changed_.notify_all();
}

void Coach::obey(const Orders& orders) {
  if (orders.restart) {
    lesson_.restart();
    status_ = {status_.run + 1};
    publish(true);
  } else if (orders.save) {
    try {
      lesson_.save();
    } catch (const std::exception&) {
      const std::scoped_lock lock(mutex_);
      save_failure_ = std::current_exception();
    }
  } else {
    Index count = orders.paused ? std::min(piece_, orders.credit) : piece_;
    if (orders.speed > 0 && !orders.paused)
      count = std::clamp<Index>(Index(orders.speed / 60), 1, count);
    if (steps_ > 0) count = std::min(count, steps_ - status_.steps);
    const Stopwatch watch;
    const Index taken = lesson_.advance(count);
    const double seconds = watch.seconds();
    piece_ =
        std::clamp<Index>(Index(double(count) * piece_seconds / (seconds + 1e-6)), 1, 4 * piece_);
    status_.steps += taken;
    status_.seconds += seconds;
    status_.finished = taken < count || status_.steps == steps_;
    publish(orders.speed > 0);
  }
}

}  // namespace texelnet::viewer
