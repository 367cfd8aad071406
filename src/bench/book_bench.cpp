#include "bench/book_bench.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <numeric>

#include "extract/extract_job.h"
#include "extract/pipeline.h"

namespace texelnet::bench {
namespace {

double resident_bytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * double(getpagesize());
}

double differing_share(const GreyImage& a, const GreyImage& b) {
  return std::transform_reduce(a.values().begin(), a.values().end(), b.values().begin(), 0.0,
                               std::plus(), std::not_equal_to()) /
         double(a.size());
}

/// The copies, and their masks, for as long as this lives.
class TemporaryBook {
 public:
  TemporaryBook(std::string_view file, Index pages)
      : folder_(std::filesystem::temp_directory_path() /
                fmt::format("texelnet-bench-{}", getpid())) {
    if (!create_directory(folder_)) throw FileError(folder_, "is in the way");
    options_.inputs = {folder_};
    options_.output = folder_ / "masks";
    io::write_file(folder_ / "0.jpg", file);
    for (Index i = 1; i < pages; ++i)
      create_hard_link(folder_ / "0.jpg", folder_ / fmt::format("{}.jpg", i));
  }
  ~TemporaryBook() {
    std::error_code ignored;
    remove_all(folder_, ignored);
  }
  TemporaryBook(const TemporaryBook&) = delete;
  TemporaryBook& operator=(const TemporaryBook&) = delete;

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

  GreyImage first_mask() const { return io::read_page(folder_ / "masks/0.png").grey; }

 private:
  io::Path folder_;
  extract::Options options_;
};

}  // namespace

Report bench_book(const extract::PageModel& model, std::string_view file, Index pages,
                  const Options& options) {
  const io::Page scan = io::decode_page(file, model.colours());
  const GreyImage& page = scan.grey;
  Report report(fmt::format("{} pages of {} x {}, on {} cores", pages, page.columns(), page.rows(),
                            cpu_threads()),
                {{"path", "back end"},
                 {"pages_a_second", "pages/s", "{:.1f}"},
                 {"bare_pages_a_second", "with no network", "{:.1f}"},
                 {"rate_kept", "rate kept, %", "{:.0f}", 100},
                 {"seconds_to_start", "start, s", "{:.2f}"},
                 {"early_bytes", "MB, first quarter", "{:.0f}", 1e-6},
                 {"bytes", "MB, all", "{:.0f}", 1e-6}});
  const TemporaryBook book(file, pages);
  const extract::Extraction expected =
      extract::Extractor(*backends::open({"cpu"}), model).extract(scan);
  const extract::RunNetwork no_network = [&](const io::Page& /*page*/, bool /*keep*/) {
    return extract::Extraction(expected);
  };
  const GreyImage wanted = extract::process_page(scan, no_network, {}).mask;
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
    if (report.check(row, differing_share(book.first_mask(), wanted), 1e-3)) {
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
