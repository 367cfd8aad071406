#pragma once

#include <chrono>
#include <functional>

#include "core/portable.h"

namespace texelnet {

/// Told how much of a long job is done. May be empty. Throwing from it stops the job.
using Progress = std::function<void(Index done, Index total)>;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace texelnet
