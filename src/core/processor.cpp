#include "core/processor.h"

#include <fmt/core.h>
#include <hwy/targets.h>
#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "core/error.h"
#include "core/progress.h"

namespace texelnet {
namespace {

/// The least of what is installed, of the process's own limits, and of those of its control group
/// and that group's parents, by which containers and batch systems share a machine out.
double memory_limit() {
  double least = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGE_SIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      least = std::min(least, double(limit.rlim_cur));
  }
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && line.find(":memory:") == std::string::npos) continue;
    for (std::filesystem::path group = line.substr(line.find(":/") + 1);;
         group = group.parent_path()) {
      std::ifstream file(is_version_2 ? fmt::format("/sys/fs/cgroup{}/memory.max", group.string())
                                      : fmt::format("/sys/fs/cgroup/memory{}/memory.limit_in_bytes",
                                                    group.string()));
      if (std::uint64_t bytes = 0; file >> bytes) least = std::min(least, double(bytes));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

int cpu_threads() { return omp_get_max_threads(); }

void set_cpu_threads(int count) { omp_set_num_threads(count); }

DeviceInfo cpu_device() {
  return {fmt::format("CPU, {} thread{}", cpu_threads(), cpu_threads() == 1 ? "" : "s"),
          hwy::TargetName(hwy::SupportedAndGeneratedTargets().front())};
}

double wall_clock(const std::function<void()>& work) {
  const Stopwatch watch;
  work();
  return watch.seconds();
}

void require_memory(double bytes, std::string_view what) {
  static const double limit = memory_limit();
  if (bytes <= limit) return;
  throw Error(fmt::format("{} would need {:.1f} GiB of memory, and this machine has {:.1f} GiB",
                          what, bytes * 0x1p-30, limit * 0x1p-30));
}

}  // namespace texelnet
