#include "bench/timing.h"

#include <algorithm>
#include <vector>

#include "core/progress.h"

namespace texelnet::bench {

double wall_clock(const Work& work) {
  const Stopwatch watch;
  work();
  return watch.seconds();
}

Timing measure(const Clock& clock, const Work& work, double budget) {
  const Stopwatch watch;
  double once = 0;
  do {
    once = clock(work);  // An idle GPU also needs time to raise its clocks.
  } while (watch.seconds() < budget / 4);

  const int repeats = int(std::clamp(2e-3 / once, 1.0, 100.0));
  std::vector<double> samples;
  do {
    samples.push_back(clock([&] {
                        for (int i = 0; i < repeats; ++i) work();
                      }) /
                      repeats);
  } while (watch.seconds() < budget && samples.size() < 101);

  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const double median = samples[count / 2];
  return {median, (samples[3 * count / 4] - samples[count / 4]) / median, Index(count)};
}

}  // namespace texelnet::bench
