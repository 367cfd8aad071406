// Leaves out the tests whose device, program or data is missing, and says which. A run that left
// any out exits with ctest's code for a skip, unless another test failed.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "backends/backends.h"
#include "core/error.h"
#include "support/files.h"

namespace {

using namespace texelnet;

/// Tests whose names match the pattern cannot run here.
struct Lack {
  std::string pattern, remedy;
};

bool is_counting = false;
unsigned counted = 0;

struct Counter : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;
  void report_query(const doctest::QueryData& query) override {
    if (!is_counting) return ConsoleReporter::report_query(query);
    counted = query.run_stats->numTestCasesPassingFilters;
  }
};
REGISTER_REPORTER("counter", 1, Counter);

unsigned count_tests(int argc, char** argv, std::span<const Lack> left_out) {
  std::vector<const char*> arguments(argv, argv + argc);
  arguments.push_back("--count");
  doctest::Context context(argc + 1, arguments.data());
  context.addFilter("reporters", "counter");
  for (const Lack& lack : left_out) context.addFilter("test-case-exclude", lack.pattern.c_str());
  is_counting = true;
  context.run();
  is_counting = false;
  return counted;
}

std::vector<Lack> missing_programs_and_data() {
  std::vector<Lack> lacks;
  const auto need_program = [&](const char* pattern, const char* program, const char* package) {
    if (std::system(fmt::format("command -v {} >/dev/null", program).c_str()) == 0) return;
    lacks.push_back({pattern, fmt::format("install {}", package)});
  };
  need_program("*ffmpeg*", "ffmpeg", "ffmpeg");
  need_program("*poppler*", "pdftoppm", "poppler-utils");
  need_program("*[mpv]*", "mpv", "mpv");
  need_program("*[mpv]*", "xvfb-run", "xvfb and xauth");
  need_program("*[mpi]*", "mpirun", "openmpi-bin");
#ifndef TEXELNET_HAS_MPI
  lacks.push_back({"*[mpi]*", "build with MPI"});
#endif
  if (!exists(test::data_folder())) {
    lacks.push_back({"*[data]*", "set TEXELNET_DATA to the folder of real data"});
  }
  if (!exists(test::fashion_folder())) {
    lacks.push_back({"*Fashion-MNIST*", "install dataset-fashion-mnist"});
  }
  return lacks;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Lack> lacks;
  std::vector<std::unique_ptr<mlp::Backend>> opened;  // Kept, so that devices start only once.
  for (backends::Path path : backends::paths()) {
    try {
      opened.push_back(backends::open(path.request));
    } catch (const Unavailable& error) {
      std::ranges::replace(path.label, ' ', '-');
      lacks.push_back({fmt::format("*<{}>", path.label),
                       fmt::format("use a machine with {} ({})", path.label, error.what())});
    }
  }
  std::ranges::move(missing_programs_and_data(), std::back_inserter(lacks));

  const unsigned chosen = count_tests(argc, argv, {});
  unsigned left = chosen;
  for (std::size_t i = 0; i < lacks.size(); ++i) {
    const unsigned skipped = left - count_tests(argc, argv, {lacks.data(), i + 1});
    if (skipped > 0) fmt::print("skipped: {} tests; to run them, {}\n", skipped, lacks[i].remedy);
    left -= skipped;
  }

  doctest::Context context(argc, argv);
  for (const Lack& lack : lacks) context.addFilter("test-case-exclude", lack.pattern.c_str());
  const int status = context.run();
  return status == 0 && (left < chosen || left == 0) && !context.shouldExit() ? 77 : status;
}
