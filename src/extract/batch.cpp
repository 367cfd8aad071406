#include "extract/batch.h"

#include <omp.h>

#include <condition_variable>
#include <map>
#include <thread>
#include <utility>

#include "core/error.h"
#include "extract/page_writers.h"

namespace texelnet::extract {
namespace {

/// These bound the memory, however long the job. One page may always be under way.
constexpr Index most_pixels_under_way = 120'000'000, most_pages_ahead = 256;

/// Threads beyond the cores, for those that are waiting for the device.
constexpr int spare_threads = 4;

struct Outcome {
  std::optional<io::PackedPage> page;  ///< for a book
  std::string failure;
};

/// All of an outcome but its two texts, for its way to another rank.
struct OutcomeHeader {
  bool has_page;
  io::PackedPage::Kind kind;
  Index width, height;
  io::Resolution resolution;
};

/// The first rank gets the outcome of each.
std::vector<Outcome> collect(Outcome own, const Ranks& ranks) {
  const bool has_page = own.page.has_value();
  io::PackedPage page = std::move(own.page).value_or(io::PackedPage{});
  const std::vector<OutcomeHeader> headers = ranks.join(
      std::vector<OutcomeHeader>{{has_page, page.kind, page.width, page.height, page.resolution}},
      Ranks::To::first);
  std::vector<std::string> texts =
      ranks.gather(std::move(has_page ? page.bytes : own.failure), Ranks::To::first);
  std::vector<Outcome> all(texts.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto& [with_page, kind, width, height, resolution] = headers[i];
    if (with_page) {
      all[i].page = {kind, width, height, resolution, std::move(texts[i])};
    } else {
      all[i].failure = std::move(texts[i]);
    }
  }
  return all;
}

Outcome process(const Task& task, const Options& options, const Hooks& hooks) try {
  const io::Page scan = task.document->read(
      task.page, options.keep_pictures ? io::Colours::kept : io::Colours::dropped);
  return {write_products(task, options, scan, hooks.extract(scan.grey, !task.probability.empty()))};
} catch (const FileError& error) {
  return {{}, error.what()};
} catch (const std::bad_alloc&) {
  return {{}, task.name() + ": out of memory"};
} catch (const std::exception& error) {
  return {{}, task.name() + ": " + error.what()};
}

/// Begins the tasks in order, and hands over their outcomes in that order.
class Workers {
 public:
  Workers(std::span<const Task> tasks, const Options& options, const Hooks& hooks) : tasks_(tasks) {
    for (Index i = 0; i < std::min<Index>(cpu_threads() + spare_threads, std::ssize(tasks)); ++i) {
      threads_.emplace_back([&, this](const std::stop_token& stop) { work(stop, options, hooks); });
    }
  }
  ~Workers() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  Outcome next() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return outcomes_.contains(taken_); });
    room_.notify_one();
    return std::move(outcomes_.extract(taken_++).mapped());
  }

 private:
  bool has_room() const {
    return begun_ - taken_ < most_pages_ahead &&
           (pixels_ == 0 || pixels_ + tasks_[begun_].pixels() <= most_pixels_under_way);
  }

  void work(const std::stop_token& stop, const Options& options, const Hooks& hooks) {
    omp_set_num_threads(1);  // The pages are the parallel work.
    std::unique_lock lock(mutex_);
    const auto is_over = [&] { return stop.stop_requested() || begun_ == std::ssize(tasks_); };
    while (room_.wait(lock, stop, [&] { return is_over() || has_room(); }) && !is_over()) {
      const Index number = begun_++;
      pixels_ += tasks_[number].pixels();
      lock.unlock();
      Outcome outcome = process(tasks_[number], options, hooks);
      lock.lock();
      pixels_ -= tasks_[number].pixels();
      outcomes_.emplace(number, std::move(outcome));
      finished_.notify_one();
      room_.notify_all();
    }
  }

  std::span<const Task> tasks_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::condition_variable_any room_;
  Index begun_ = 0, taken_ = 0, pixels_ = 0;
  std::map<Index, Outcome> outcomes_;
  std::vector<std::jthread> threads_;
};

}  // namespace

Index run_tasks(std::span<const Task> tasks, const Options& options, const Hooks& hooks,
                const Ranks& ranks) {
  std::vector<Task> own;
  for (Index i = ranks.rank(); i < std::ssize(tasks); i += ranks.count()) own.push_back(tasks[i]);
  Workers workers(own, options, hooks);
  if (hooks.begun) hooks.begun();
  std::unique_ptr<io::Book> book;
  Index written = 0;
  std::vector<Outcome> round;
  for (Index i = 0; i < std::ssize(tasks); ++i) {
    if (i % ranks.count() == 0)
      round = collect(i + ranks.rank() < std::ssize(tasks) ? workers.next() : Outcome{}, ranks);
    if (hooks.progress) hooks.progress(i, std::ssize(tasks));
    if (round.empty()) continue;
    const Outcome& outcome = round[i % ranks.count()];
    if (outcome.failure.empty()) {
      ++written;
    } else {
      hooks.failed(outcome.failure);
    }
    if (outcome.page) {
      if (!book) book = io::Book::create(tasks[i].output);
      book->add(*outcome.page);
    }
    if (book && (i + 1 == std::ssize(tasks) || tasks[i + 1].output != tasks[i].output)) {
      std::exchange(book, nullptr)->finish();
    }
  }
  if (hooks.progress) hooks.progress(std::ssize(tasks), std::ssize(tasks));
  return written;
}

}  // namespace texelnet::extract
