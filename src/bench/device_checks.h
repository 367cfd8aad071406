#pragma once

#include "backends/backends.h"

namespace texelnet::bench {

/// How far one kind of work on one path ended from the double-precision reference.
struct DeviceCheck {
  std::string path, work;
  double error = INFINITY, tolerance = 0;
  std::string failure;  ///< why the work could not be done

  bool passed() const { return error <= tolerance; }
};

/// Gives each kind of work that a back end does a small input, in each of its precisions.
std::vector<DeviceCheck> check_backend(const std::string& name);

}  // namespace texelnet::bench
