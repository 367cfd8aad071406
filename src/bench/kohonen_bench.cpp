#include "bench/kohonen_bench.h"

#include <fmt/core.h>

#include "io/table/labels.h"
#include "io/table/samples.h"
#include "som/classifier.h"
#include "som/reference.h"

namespace texelnet::bench {
namespace {

constexpr Index classes = 10;

/// From the tables of Latypova and Tumakov.
struct Published {
  const char* name;
  std::array<Index, classes> counts;
  std::array<double, classes> gpu_f, cpu_f;
};

constexpr Published mnist_figures{"MNIST",
                                  {39, 49, 30, 47, 28, 33, 49, 29, 38, 28},
                                  {.97, .97, .95, .94, .93, .94, .97, .93, .94, .90},
                                  {.97, .98, .95, .95, .93, .95, .97, .94, .94, .91}};
constexpr Published fashion_figures{"Fashion",
                                    {25, 37, 29, 37, 44, 46, 13, 49, 1, 40},
                                    {.72, .96, .64, .84, .66, .81, .34, .83, .61, .89},
                                    {.74, .97, .63, .80, .63, .83, .33, .86, .63, .90}};

struct Split {
  data::AnyMatrix rows;
  std::vector<Index> labels;
};

Split read_split(const io::Path& folder, const std::string& prefix) {
  const auto file = [&](const char* rest) {
    const io::Path plain = folder / (prefix + rest);
    return exists(plain) ? plain.string() : plain.string() + ".gz";
  };
  const std::string labels = file("-labels-idx1-ubyte");
  io::Samples samples =
      io::read_samples(file("-images-idx3-ubyte"), {.labels_file = labels, .complete = true});
  const io::Classes found(samples.labels);
  if (std::ssize(found.names) != classes) throw FileError(labels, "there must be ten classes");
  data::Preparation::fit(samples.rows, {.unit_length = true});
  return {std::move(samples.rows), found.of_rows};
}

struct Schedule {
  std::string backend, name;
  som::PaperRule rule;
};

/// One data set, on every path.
class Experiment {
 public:
  Experiment(const Published& paper, const io::Path& folder, const Options& options)
      : paper_(paper), options_(options), test_(read_split(folder, "t10k")) {
    const Split train = read_split(folder, "train");
    if (data::Rows(train.rows).columns() != data::Rows(test_.rows).columns()) {
      throw FileError(folder, "the training and test pictures differ in size");
    }
    rows_ = som::sort_by_class(train.rows, train.labels, classes);
    start_ = som::random_prototypes(rows_, paper.counts, options.seed);
    for (Index which = 0; which < classes; ++which) {
      by_class_.push_back({{"data", paper.name},
                           {"class", which},
                           {"paper_count", paper.counts.at(which)},
                           {"paper_cpu_f", paper.cpu_f.at(which)},
                           {"paper_gpu_f", paper.gpu_f.at(which)}});
    }
  }

  void run(Report& report, Report& per_class) {
    const std::array<Schedule, 5> schedules{{{"cpu", "sequential", {.block = 1}},
                                             {"cpu", "parallel", {}},
                                             {"cuda", "sequential", {.block = 1}},
                                             {"cuda", "racing", {.racing = true}},
                                             {"cuda", "parallel", {}}}};
    for (const Schedule& schedule : schedules) {
      const std::string path = schedule.backend + " " + schedule.name;
      const auto backend = options_.wants(path) ? report.open_som(schedule.backend) : nullptr;
      if (backend) report.add_row(time_path(*backend, schedule, report));
    }
    for (const Json& row : by_class_) per_class.add_row(row);
  }

 private:
  /// Two epochs on a few rows. A race has no reference.
  double error_on_sample(som::Backend& backend, som::PaperRule rule) const {
    const som::ByClass few = som::random_prototypes(rows_, std::vector<Index>(classes, 60), 0);
    const som::ByClass start = som::random_prototypes(few, std::vector<Index>(classes, 9), 0);
    rule.epochs = 2;
    return som::reference::relative_error(backend.load(few)->make_trainer(start, rule)->finish(),
                                          som::reference::train(few, start, rule));
  }

  Json time_path(som::Backend& backend, const Schedule& schedule, Report& report) {
    Json row{{"data", paper_.name}, {"path", schedule.backend + " " + schedule.name}};
    if (!schedule.rule.racing &&
        !report.check(row, error_on_sample(backend, schedule.rule), 1e-5)) {
      return row;
    }
    const auto loaded = backend.load(rows_);
    som::ByClass trained = start_;
    const Timing timing = measure_runs(
        [&] {
          const auto trainer = loaded->make_trainer(start_, schedule.rule);
          const double seconds = backend.time([&] { trainer->step(trainer->steps()); });
          trained.vectors = trainer->units();
          return seconds;
        },
        options_.budget);
    add_timing(row, timing);
    if (row["path"] == "cpu sequential") baseline_ = timing.median;
    if (baseline_ > 0) row["speed_up"] = baseline_ / timing.median;
    if (schedule.rule.racing) row["paper_speed_up"] = 16.9;

    const som::Confusion confusion(test_.labels, som::classify(backend, trained, test_.rows),
                                   classes);
    row["accuracy"] = confusion.accuracy();
    for (Index which = 0; which < classes; ++which) {
      by_class_[which][schedule.name + "_f"] = confusion.f_measure(which);
    }
    if (schedule.name == "parallel") {
      std::vector<Index> counts;
      const auto count = [&] { return wall_clock([&] { counts = loaded->count_clusters(50); }); };
      row["count_seconds"] = measure_runs(count, options_.budget).median;
      for (Index which = 0; which < classes; ++which) by_class_[which]["count"] = counts[which];
    }
    return row;
  }

  const Published& paper_;
  const Options& options_;
  Split test_;
  som::ByClass rows_, start_;
  std::vector<Json> by_class_;
  double baseline_ = 0;
};

}  // namespace

Report bench_kohonen(const io::Path& mnist, const io::Path& fashion, const Options& options) {
  Report report("Ten classes with the paper's counts, 84 epochs, rows resident",
                {{"data", "data"},
                 {"path", "path"},
                 {"seconds", "ms", "{:.1f}", 1e3},
                 {"spread", "spread %", "{:.0f}", 100},
                 {"speed_up", "speed-up", "{:.1f}"},
                 {"paper_speed_up", "the paper's", "{:.1f}"},
                 {"accuracy", "accuracy %", "{:.2f}", 100},
                 {"count_seconds", "counting, ms", "{:.0f}", 1e3},
                 {"error", "error", "{:.1e}"}});
  Report per_class("Clusters, and F-measures with the paper's counts",
                   {{"data", "data"},
                    {"class", "class", "{:.0f}"},
                    {"paper_count", "paper's count", "{:.0f}"},
                    {"count", "ours", "{:.0f}"},
                    {"paper_cpu_f", "paper, CPU", "{:.2f}"},
                    {"paper_gpu_f", "paper, GPU", "{:.2f}"},
                    {"sequential_f", "sequential", "{:.3f}"},
                    {"racing_f", "racing", "{:.3f}"},
                    {"parallel_f", "parallel", "{:.3f}"}});
  if (!mnist.empty()) Experiment(mnist_figures, mnist, options).run(report, per_class);
  if (!fashion.empty()) Experiment(fashion_figures, fashion, options).run(report, per_class);
  report.add_table("classes", per_class);
  report.add_note(
      "Speed-ups are over cpu sequential, which uses SIMD and a thread for each class.");

  render::Chart chart{"Training the paper's classifier", "path", "ms", false};
  for (const Json& row : report.rows()) {
    if (row.contains("seconds"))
      chart.add(row["data"], row["path"], 1e3 * row["seconds"].get<double>());
  }
  report.add_chart(chart);
  return report;
}

}  // namespace texelnet::bench
