#include <fmt/core.h>

#include "command.h"
#include "jobs/network_run.h"

namespace texelnet::cli {
namespace {

void run_mlp_run(const jobs::RunSettings& settings, Console& console) {
  const jobs::RunResult run = jobs::run_network(settings, console);
  for (const std::string& failure : run.failures) console.error(failure);
  Json result = describe(*run.backend);
  result.update({{"method", run.method}, {run.unit, run.count}, {"outputs", run.outputs}});
  if (run.width > 0) result.update({{"width", run.width}, {"height", run.height}});
  if (!run.failures.empty()) result["failures"] = run.failures;
  result.update({{"network_seconds", run.network_seconds}, {"seconds", console.seconds()}});
  const std::string unit = run.count == 1 && run.unit == "images" ? "image" : run.unit;
  console.summary(result,
                  fmt::format("{}: {} {} in {:.1f} ms on {}", settings.output, run.count, unit,
                              1e3 * run.network_seconds, describe(*run.backend, run.method)));
  if (!run.failures.empty()) throw AlreadyReported();
}

}  // namespace

void add_mlp_run(const Command& parent) {
  parent.add("run", "Run a network on a table, an array, images or a video", run_mlp_run);
}

}  // namespace texelnet::cli
