#include "bench/book_bench.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <numeric>

#include "extract/extract_job.h"
#include "extract/pipeline.h"
#include "io/file/bundled.h"

namespace texelnet::bench {
namespace {

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * double(getpagesize());
}

double differing_share(const GreyImage& a, const GreyImage& b) {
  if (a.size() != b.size()) return 1;
  return std::transform_reduce(a.values().begin(), a.values().end(), b.values().begin(), 0.0,
                               std::plus(), std::not_equal_to()) /
         double(a.size());
}

/// In place of the network, every page gets the first one's mask, cut or padded to its size.
extract::Extraction same_mask(const GreyImage& first, const io::Page& page) {
  extract::Extraction result{{page.grey.rows(), page.grey.columns(), mlp::ground_tone}};
  const Rect common{0, 0, std::min(first.columns(), page.grey.columns()),
                    std::min(first.rows(), page.grey.rows())};
  copy(first.view().block(common), result.mask.view().block(common));
  return result;
}

/// Removes itself, with all that it holds.
struct TemporaryFolder {
  TemporaryFolder() {
    if (!create_directory(path)) throw FileError(path, "is in the way");
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  io::Path path =
      std::filesystem::temp_directory_path() / fmt::format("texelnet-bench-{}", getpid());
};

/// The inputs, and their masks, for as long as this lives.
class TemporaryBook {
 public:
  TemporaryBook(const io::Path& input, Index copies) {
    if (is_regular_file(input) && io::Document::open(input)->pages() > 1) {
      options_ = {.inputs = {input}, .output = folder_.path / "masks.pdf"};
      return;
    }
    options_ = {.inputs = {folder_.path}, .output = folder_.path / "masks"};
    const io::Path first = folder_.path / "0.jpg";
    io::write_file(first, input.empty() ? std::string(io::bundled_page()) : io::read_file(input));
    for (Index i = 1; i < copies; ++i)
      create_hard_link(first, folder_.path / fmt::format("{}.jpg", i));
  }

  std::vector<extract::Task> tasks() const {
    extract::Plan plan = extract::make_plan(options_);
    if (!plan.failures.empty()) throw Error(plan.failures[0]);
    return std::move(plan.tasks);
  }

  /// Returns the seconds, and notes the most memory in the first quarter and in all.
  double run(const extract::PageModel& model, const extract::RunNetwork& network, Json& row) const {
    remove_all(io::Path(options_.output));
    double most = 0;
    const auto watch = [&](Index done, Index total) {
      row["bytes"] = most = std::max(most, resident_bytes());
      if (4 * done <= total) row["early_bytes"] = most;
    };
    return wall_clock([&] {
      extract::run_batch(
          extract::make_plan(options_), *extract::make_extract_job(options_, model, network),
          {.progress = watch, .failed = [](const std::string& message) { throw Error(message); }});
    });
  }

 private:
  TemporaryFolder folder_;
  extract::Options options_;
};

}  // namespace

Report bench_book(const extract::PageModel& model, const io::Path& input, Index copies,
                  const Options& options) {
  const TemporaryBook book(input, copies);
  const std::vector<extract::Task> tasks = book.tasks();
  const Index pages = std::ssize(tasks);
  const io::Page scan =
      with_file_context(input, [&] { return tasks.at(0).document->read(0, model.colours()); });
  const GreyImage& page = scan.grey;
  Report report(fmt::format("{} pages of {} x {}, on {} cores", pages, page.columns(), page.rows(),
                            cpu_threads()),
                {{"path", "back end"},
                 {"pages_a_second", "pages/s", "{:.1f}"},
                 {"bare_pages_a_second", "codecs alone", "{:.1f}"},
                 {"rate_kept", "rate kept, %", "{:.0f}", 100},
                 {"seconds_to_start", "start, s", "{:.2f}"},
                 {"early_bytes", "MB, first quarter", "{:.0f}", 1e-6},
                 {"bytes", "MB, all", "{:.0f}", 1e-6}});
  const extract::RunNetwork on_cpu = [&](const io::Page& first, bool /*keep*/) {
    return extract::Extractor(*backends::open({"cpu"}), model).extract(first);
  };
  const GreyImage wanted = extract::process_page(scan, on_cpu, {}).mask;
  const extract::RunNetwork no_network = [&](const io::Page& other, bool /*keep*/) {
    return same_mask(wanted, other);
  };
  for (const backends::Path& path : backends::paths()) {
    const Stopwatch since_start;
    const auto backend = options.wants(path.label) ? report.open(path.request) : nullptr;
    if (!backend || (backend->device().software && options.only.empty())) continue;
    extract::InferencePool pool(model, path.request, pages, pages * page.size());
    pool.wait();
    Json row{{"path", path.label}, {"seconds_to_start", since_start.seconds()}};
    const auto median = [&](const extract::RunNetwork& network) {
      return measure_runs([&] { return book.run(model, network, row); }, options.budget).median;
    };
    const double bare = median(no_network);
    const double seconds = median(pool.runner());
    const GreyImage first = io::Document::open(tasks[0].output)->read(0, io::Colours::dropped).grey;
    if (report.check(row, differing_share(first, wanted), 1e-3)) {
      row.update({{"seconds", seconds},
                  {"pages_a_second", double(pages) / seconds},
                  {"bare_pages_a_second", double(pages) / bare},
                  {"rate_kept", bare / seconds}});
    }
    report.add_row(row);
  }
  return report;
}

}  // namespace texelnet::bench
