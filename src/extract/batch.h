#pragma once

#include "core/ranks.h"
#include "extract/extractor.h"
#include "extract/plan.h"

namespace texelnet::extract {

struct Hooks {
  /// Called from any thread.
  std::function<Extraction(GreyView page, bool keep_probability)> extract;

  // These are called on the caller's thread. If one throws, the pages that are under way are
  // finished, no more are begun, and an unfinished book is removed.

  std::function<void()> begun;  ///< once the first pages are being read
  Progress progress;
  std::function<void(const std::string& message)> failed;  ///< for a bad page; the rest go on
};

/// Each of a few threads takes one page after another through decoding, extraction and encoding, so
/// that all three overlap. Several ranks take the tasks in turn; the first binds the books, and
/// alone hears of bad pages. It returns the number of pages that were written.
Index run_tasks(std::span<const Task> tasks, const Options& options, const Hooks& hooks,
                const Ranks& ranks = Ranks::alone());

}  // namespace texelnet::extract
