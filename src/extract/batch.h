#pragma once

#include "core/account.h"
#include "core/progress.h"
#include "core/ranks.h"
#include "extract/plan.h"
#include "extract/warning.h"

namespace texelnet::extract {

/// What became of a page, in a form that can be sent to the first rank.
struct PageOutcome {
  std::string payload;  ///< for `BatchJob::collect`, in any encoding that the job likes
  std::vector<Warning> warnings;
  std::string failure;  ///< empty unless the page was bad
};

/// What a command does with each page of a batch.
class BatchJob {
 public:
  virtual ~BatchJob() = default;

  /// Reads, processes and encodes a page, on any thread of any rank. Throws for a bad page.
  virtual PageOutcome process(const Task& task) const = 0;

  /// Gets every outcome, failures too, in the order of the tasks, on the first rank's own thread.
  virtual void collect(const Task& task, const PageOutcome& outcome) = 0;

  /// Follows `collect` for the last task of each output.
  virtual void finish_output(const Task& last) = 0;
};

/// These are called on the caller's thread, and may be empty. If one throws, the pages that are
/// under way are finished, no more are begun, and no output is finished.
struct BatchHooks {
  std::function<void()> begun;  ///< once the first pages are being read
  Progress progress;
  std::function<void(const std::string& message)> failed;  ///< for a bad page; the rest go on
  std::function<void(const std::string& message)> warned;  ///< for each warning, and each note
};

struct PageToCheck {
  io::Path input, output;
  Index page = 0;  ///< in the input, from 0
  std::vector<Warning> warnings;
};

/// Only the first rank's report is whole.
struct BatchReport {
  Index written = 0;
  Index skipped = 0;  ///< pages that were done before
  std::vector<std::string> failures;
  std::vector<PageToCheck> pages_to_check;  ///< also of those done before
  std::vector<std::string> notes;
  Account account;
};

/// Each of a few threads takes one page after another through `job.process`, so that decoding, the
/// network and encoding overlap. Several ranks take the tasks in turn; the first collects them all.
BatchReport run_batch(const Plan& plan, BatchJob& job, const BatchHooks& hooks,
                      const Ranks& ranks = Ranks::alone());

}  // namespace texelnet::extract
