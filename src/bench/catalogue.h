#pragma once

#include "bench/gng_bench.h"
#include "bench/view_bench.h"
#include "core/settings.h"
#include "jobs/network_run.h"

namespace texelnet::bench {

/// The settings of all benchmarks. Each declares those that it uses.
struct Request {
  Options options;
  std::string csv, plot;
  std::string page, model = "paper";
  std::string data, size = "50x50", mnist, fashion, shape, frames;
  std::vector<std::string> shapes;
  std::vector<Index> widths, batches{1024, 16'384, 262'144};
  Index rows = 1'000'000, epochs = 10, pages = 500;
  jobs::ModelSettings network;
  GasSizes gas;
  ViewSizes view;
};

struct Benchmark {
  const char *name, *help;
  void (*declare_own)(SettingList& list, Request& request);
  Report (*measure)(const Request& request);

  void declare(SettingList& list, Request& request) const;

  /// Measures, and writes the table and the chart that are asked for.
  Report run(const Request& request) const;
};

std::span<const Benchmark> benchmarks();

}  // namespace texelnet::bench
