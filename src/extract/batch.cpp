#include "extract/batch.h"

#include <omp.h>

#include <condition_variable>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "core/error.h"
#include "core/processor.h"

namespace texelnet::extract {
namespace {

/// These bound the memory, however long the job. One page may always be under way.
constexpr Index most_pixels_under_way = 120'000'000, most_pages_ahead = 256;

/// Threads beyond the cores, for those that are waiting for the device.
constexpr int spare_threads = 4;

/// The payload is left out: it may be large, and is sent as it is.
std::string encode_notes(const PageOutcome& outcome) {
  nlohmann::json warnings = nlohmann::json::array();
  for (const Warning& warning : outcome.warnings) {
    std::vector<std::array<Index, 4>> places;
    for (const Rect& box : warning.places) places.push_back({box.x, box.y, box.width, box.height});
    warnings.push_back(nlohmann::json::array({warning.message, places}));
  }
  std::string bytes;
  nlohmann::json::to_cbor(nlohmann::json::array({outcome.failure, warnings}), bytes);
  return bytes;
}

PageOutcome decode_outcome(const std::string& notes, std::string payload) {
  const nlohmann::json parts = nlohmann::json::from_cbor(notes);
  PageOutcome outcome{std::move(payload), {}, parts[0]};
  for (const nlohmann::json& entry : parts[1]) {
    Warning& warning = outcome.warnings.emplace_back(Warning{entry[0]});
    for (const nlohmann::json& box : entry[1])
      warning.places.push_back({box[0], box[1], box[2], box[3]});
  }
  return outcome;
}

/// The first rank gets the outcome of each.
std::vector<PageOutcome> gather_outcomes(PageOutcome own, const Ranks& ranks) {
  const std::vector<std::string> notes = ranks.gather(encode_notes(own), Ranks::To::first);
  std::vector<std::string> payloads = ranks.gather(std::move(own.payload), Ranks::To::first);
  std::vector<PageOutcome> all(notes.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = decode_outcome(notes[i], std::move(payloads[i]));
  return all;
}

PageOutcome try_page(const BatchJob& job, const Task& task) try {
  return job.process(task);
} catch (const FileError& error) {
  return {.failure = error.what()};
} catch (const std::bad_alloc&) {
  return {.failure = task.name() + ": out of memory"};
} catch (const std::exception& error) {
  return {.failure = task.name() + ": " + error.what()};
}

/// Begins the tasks in order, and hands over their outcomes in that order.
class Workers {
 public:
  Workers(std::span<const Task> tasks, const BatchJob& job) : tasks_(tasks) {
    for (Index i = 0; i < std::min<Index>(cpu_threads() + spare_threads, std::ssize(tasks)); ++i) {
      threads_.emplace_back([&, this](const std::stop_token& stop) { work(stop, job); });
    }
  }
  ~Workers() {
    for (std::jthread& thread : threads_) thread.request_stop();
  }
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  PageOutcome next() {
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

  void work(const std::stop_token& stop, const BatchJob& job) {
    omp_set_num_threads(1);  // The pages are the parallel work.
    std::unique_lock lock(mutex_);
    const auto is_over = [&] { return stop.stop_requested() || begun_ == std::ssize(tasks_); };
    while (room_.wait(lock, stop, [&] { return is_over() || has_room(); }) && !is_over()) {
      const Index number = begun_++;
      pixels_ += tasks_[number].pixels();
      lock.unlock();
      PageOutcome outcome = try_page(job, tasks_[number]);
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
  std::map<Index, PageOutcome> outcomes_;
  std::vector<std::jthread> threads_;
};

void record_failure(const std::string& message, const BatchHooks& hooks, BatchReport& report) {
  report.failures.push_back(message);
  if (hooks.failed) hooks.failed(message);
}

void record_outcome(const Task& task, const PageOutcome& outcome, const BatchHooks& hooks,
                    BatchReport& report) {
  if (!outcome.failure.empty()) return record_failure(outcome.failure, hooks, report);
  ++report.written;
  if (outcome.warnings.empty()) return;
  report.pages_to_check.push_back({task.input, task.output, task.page, outcome.warnings});
  for (const Warning& warning : outcome.warnings) {
    if (hooks.warned) hooks.warned(task.name() + ": " + warning.message);
  }
}

}  // namespace

BatchReport run_batch(const Plan& plan, BatchJob& job, const BatchHooks& hooks,
                      const Ranks& ranks) {
  BatchReport report{.skipped = plan.skipped};
  if (ranks.rank() == 0) {
    for (const std::string& message : plan.failures) record_failure(message, hooks, report);
  }
  const std::vector<Task>& tasks = plan.tasks;
  const Index count = std::ssize(tasks);
  if (count == 0) return report;

  std::vector<Task> own;
  for (Index i = ranks.rank(); i < count; i += ranks.count()) own.push_back(tasks[i]);
  Workers workers(own, job);
  if (hooks.begun) hooks.begun();
  std::vector<PageOutcome> round;
  for (Index i = 0; i < count; ++i) {
    if (i % ranks.count() == 0)
      round = gather_outcomes(i + ranks.rank() < count ? workers.next() : PageOutcome{}, ranks);
    if (hooks.progress) hooks.progress(i, count);
    if (round.empty()) continue;
    const PageOutcome& outcome = round[i % ranks.count()];
    record_outcome(tasks[i], outcome, hooks, report);
    job.collect(tasks[i], outcome);
    if (i + 1 == count || tasks[i + 1].output != tasks[i].output) job.finish_output(tasks[i]);
  }
  if (hooks.progress) hooks.progress(count, count);
  return report;
}

}  // namespace texelnet::extract
