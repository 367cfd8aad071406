#include "extract/batch.h"

#include <omp.h>

#include <condition_variable>
#include <map>
#include <thread>
#include <utility>

#include "core/error.h"
#include "core/processor.h"
#include "extract/stamps.h"
#include "io/image/book.h"

namespace texelnet::extract {
namespace {

/// Some are beyond the cores, for those that are waiting for the device.
int worker_threads() { return cpu_threads() + 4; }

// These two bound the memory, however long the job. One page may always be under way.
constexpr Index most_pages_ahead = 256;

/// Enough for each thread to have an A4 page of 300 dpi.
Index most_pixels_under_way() { return Index{10'000'000} * std::max(worker_threads(), 12); }

/// The first rank gets the outcome of each.
std::vector<PageOutcome> gather_outcomes(PageOutcome own, const Ranks& ranks) {
  const auto gather = [&](std::string text) {
    return ranks.gather(std::move(text), Ranks::To::first);
  };
  std::vector<std::string> payloads = gather(std::move(own.payload));
  const std::vector<std::string> warnings = gather(encode_warnings(own.warnings));
  const std::vector<std::string> failures = gather(own.failure);
  std::vector<PageOutcome> all(payloads.size());
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i] = {std::move(payloads[i]), decode_warnings(warnings[i]), failures[i]};
  return all;
}

PageOutcome try_page(const BatchJob& job, const Task& task) try {
  PageOutcome outcome = job.process(task);
  if (outcome.failure.empty() && !io::is_book_name(task.output))
    stamp_outputs({&task, 1}, {&outcome.warnings, 1});
  return outcome;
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
    for (Index i = 0; i < std::min<Index>(worker_threads(), std::ssize(tasks)); ++i) {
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
           (pixels_ == 0 || pixels_ + tasks_[begun_].pixels() <= most_pixels_);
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
  Index most_pixels_ = most_pixels_under_way();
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

void record_warnings(const Task& task, const std::vector<Warning>& warnings,
                     const BatchHooks& hooks, BatchReport& report) {
  if (warnings.empty()) return;
  report.pages_to_check.push_back({task.input, task.output, task.page, warnings});
  for (const Warning& warning : warnings) {
    if (hooks.warned) hooks.warned(task.name() + ": " + warning.message);
  }
}

/// What the plan has settled before any page is read.
BatchReport report_of(const Plan& plan, const BatchHooks& hooks) {
  BatchReport report{.skipped = std::ssize(plan.done_before), .notes = plan.notes};
  for (const std::string& note : plan.notes) {
    if (hooks.warned) hooks.warned(note);
  }
  for (const std::string& message : plan.failures) record_failure(message, hooks, report);
  for (const auto& [task, warnings] : plan.done_before)
    record_warnings(task, warnings, hooks, report);
  return report;
}

/// Hands the outcomes to the job, in order, and finishes and stamps each book after its last page.
class OutcomeCollector {
 public:
  OutcomeCollector(std::span<const Task> tasks, BatchJob& job) : tasks_(tasks), job_(job) {}

  void add(std::size_t i, const PageOutcome& outcome) {
    job_.collect(tasks_[i], outcome);
    if (outcome.failure.empty()) warnings_.push_back(outcome.warnings);
    if (i + 1 < tasks_.size() && tasks_[i + 1].output == tasks_[i].output) return;
    job_.finish_output(tasks_[i]);
    const std::span<const Task> book = tasks_.subspan(first_, i + 1 - first_);
    if (io::is_book_name(tasks_[i].output) && warnings_.size() == book.size())
      stamp_outputs(book, warnings_);
    warnings_.clear();
    first_ = i + 1;
  }

 private:
  std::span<const Task> tasks_;
  BatchJob& job_;
  std::size_t first_ = 0;                       ///< of the current output's tasks
  std::vector<std::vector<Warning>> warnings_;  ///< of those of them that succeeded
};

void run_tasks(std::span<const Task> tasks, BatchJob& job, const BatchHooks& hooks,
               const Ranks& ranks, BatchReport& report) {
  const Index count = std::ssize(tasks);
  std::vector<Task> own;
  for (Index i = ranks.rank(); i < count; i += ranks.count()) own.push_back(tasks[i]);
  Workers workers(own, job);
  if (hooks.begun) hooks.begun();
  OutcomeCollector collector(tasks, job);
  std::vector<PageOutcome> round;
  for (Index i = 0; i < count; ++i) {
    if (i % ranks.count() == 0)
      round = gather_outcomes(i + ranks.rank() < count ? workers.next() : PageOutcome{}, ranks);
    if (hooks.progress) hooks.progress(i, count);
    if (round.empty()) continue;
    const PageOutcome& outcome = round[i % ranks.count()];
    if (outcome.failure.empty()) {
      ++report.written;
      record_warnings(tasks[i], outcome.warnings, hooks, report);
    } else {
      record_failure(outcome.failure, hooks, report);
    }
    collector.add(i, outcome);
  }
  if (hooks.progress) hooks.progress(count, count);
}

}  // namespace

BatchReport run_batch(const Plan& plan, BatchJob& job, const BatchHooks& hooks,
                      const Ranks& ranks) {
  BatchReport report{.skipped = std::ssize(plan.done_before)};
  if (ranks.rank() == 0) report = report_of(plan, hooks);
  if (!plan.tasks.empty()) run_tasks(plan.tasks, job, hooks, ranks, report);
  report.account = {plan.pages, report.written};
  report.account.leave_out("done_before", report.skipped);
  report.account.leave_out("failed", std::ssize(report.failures));
  if (ranks.rank() == 0) report.account.require_balanced();
  return report;
}

}  // namespace texelnet::extract
