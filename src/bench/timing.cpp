#include "bench/timing.h"

#include <algorithm>
#include <vector>

#include "core/progress.h"

namespace texelnet::bench {
namespace {

Timing summarise(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const double median = samples[count / 2];
  return {median, (samples[3 * count / 4] - samples[count / 4]) / median, Index(count)};
}

}  // namespace

Timing measure(const Clock& clock, const Work& work, double budget) {
  const Stopwatch watch;
  double once = 0;
  do {
    once = clock(work);  // An idle GPU also needs time to raise its clocks.
  } while (watch.seconds() < budget / 4);

  const int repeats = int(std::clamp(2e-3 / once, 1.0, 100.0));
  const std::size_t fewest = budget > 0 ? 3 : 1;  // One sample would show no spread.
  std::vector<double> samples;
  do {
    samples.push_back(clock([&] {
                        for (int i = 0; i < repeats; ++i) work();
                      }) /
                      repeats);
  } while (samples.size() < fewest || (watch.seconds() < budget && samples.size() < 101));

  return summarise(samples);
}

Timing measure_runs(const std::function<double()>& run, double budget) {
  const Stopwatch watch;
  const double first = run();
  if (first > budget) return summarise({first});
  std::vector<double> samples;
  while (samples.size() < 3 || (watch.seconds() < budget && samples.size() < 101)) {
    samples.push_back(run());
  }
  return summarise(samples);
}

}  // namespace texelnet::bench
