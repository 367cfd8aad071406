#pragma once

#include "core/account.h"
#include "core/error.h"
#include "core/processor.h"
#include "core/progress.h"
#include "core/ranks.h"

namespace texelnet {

/// How a running job reaches its user. This class tells nobody anything; a front end overrides it.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// The processes that do the job together.
  virtual const Ranks& ranks() const { return Ranks::alone(); }

  /// Something that the user should know, such as a column that was left out.
  virtual void note(std::string_view /*text*/) {}
  void notes(std::span<const std::string> texts) {
    for (const std::string& text : texts) note(text);
  }

  /// Where the rows or points of the input went.
  virtual void account(const Account& /*account*/) {}

  /// Starts a stage of the job, such as "training".
  virtual Progress progress(const std::string& /*label*/) { return {}; }

  /// A few words to show beside the progress.
  virtual void set_status(const std::string& /*status*/) {}

  /// From now on Ctrl-C does not end the program, so the job must ask for `interrupted` and stop.
  virtual void catch_interrupts() {}
  virtual bool interrupted() const { return false; }

  /// Catches interrupts, and starts a stage whose progress throws once one has come.
  Progress interruptible_progress(const std::string& label) {
    catch_interrupts();
    return [this, bar = progress(label)](Index done, Index total) {
      if (interrupted() && done < total) throw Error("interrupted");
      if (bar) bar(done, total);
    };
  }
};

/// What a job ran on, for its result.
struct BackendInfo {
  BackendInfo() = default;
  BackendInfo(const Processor& backend) : name(backend.name()), device(backend.device().name) {}

  std::string name, device;
};

}  // namespace texelnet
