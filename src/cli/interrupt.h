#pragma once

#include <atomic>
#include <csignal>

#include "core/error.h"
#include "core/progress.h"

namespace texelnet::cli {

/// While it lives, Ctrl-C and SIGTERM only set a flag, so that a job can stop and clear up. The
/// same signal again ends the program at once.
class Interrupt {
 public:
  Interrupt() {
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { flag = true; };
    action.sa_flags = int(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  }
  ~Interrupt() {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  }
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;

  static bool has_come() { return flag; }

  /// The same progress, but it throws after an interrupt.
  static Progress watching(Progress progress) {
    return [progress = std::move(progress)](Index done, Index total) {
      if (flag && done < total) throw Error("interrupted");
      if (progress) progress(done, total);
    };
  }

 private:
  static inline std::atomic<bool> flag = false;
};

}  // namespace texelnet::cli
