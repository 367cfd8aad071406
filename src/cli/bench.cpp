#include <fmt/format.h>

#include "bench/catalogue.h"
#include "command.h"

namespace texelnet::cli {
namespace {

struct BenchArguments {
  const bench::Benchmark* benchmark = nullptr;
  bench::Request request;
};

void run_bench(const BenchArguments& arguments, Console& console) {
  const bench::Report report = arguments.benchmark->run(arguments.request);
  console.result(report.json(), report.text());
  if (!report.failures().empty()) throw Error(fmt::to_string(fmt::join(report.failures(), "; ")));
}

}  // namespace

void add_bench(const Command& parent) {
  for (const bench::Benchmark& benchmark : bench::benchmarks()) {
    const auto [command, arguments] = parent.add(benchmark.name, benchmark.help, run_bench);
    arguments.benchmark = &benchmark;
    benchmark.declare(command, arguments.request);
  }
}

}  // namespace texelnet::cli
