#include "bench/widths_bench.h"

#include <fmt/format.h>

#include <map>

#include "core/error.h"
#include "gl/context.h"
#include "mlp/reference.h"
#include "mlp/tiling.h"

namespace texelnet::bench {
namespace {

using mlp_gl::Stage;

constexpr std::array<std::pair<Stage, const char*>, 5> stage_keys{
    {{Stage::host_copy, "host_copy_seconds"},
     {Stage::upload, "upload_seconds"},
     {Stage::product, "product_seconds"},
     {Stage::activation, "sigmoid_seconds"},
     {Stage::readback, "readback_seconds"}}};

/// The top of the page: as many lines as `work` gets through in the budget, and at least `fewest`.
template <class RunOn>
GreyView affordable_part(GreyView page, Index fewest, double budget, RunOn work) {
  const GreyView probe = page.row_range(0, std::min(fewest, page.rows()));
  work(probe);
  const double lines = budget / 3 / wall_clock([&] { work(probe); }) * double(probe.rows());
  return page.row_range(0, Index(std::clamp(lines, double(probe.rows()), double(page.rows()))));
}

/// The paper's rival: one thread, one pixel at a time, no vectors.
void run_plainly(const mlp::ImageModel& model, GreyView page, MatrixView<float> outputs) {
  std::vector<float> x;
  std::vector<float> y;
  for (Index pixel = 0; pixel < page.rows() * page.columns(); ++pixel) {
    x.resize(model.taps().size());
    mlp::gather_window(model.taps(), page, pixel % page.columns(), pixel / page.columns(), x);
    for (const mlp::Layer& layer : model.network().layers()) {
      y = layer.biases;
      for (Index unit = 0; unit < layer.units(); ++unit) {
        float sum = y[unit];
        for (Index i = 0; i < layer.inputs(); ++i) sum += layer.weights(unit, i) * x[i];
        y[unit] = 1 / (1 + std::exp(-sum));
      }
      std::swap(x, y);
    }
    outputs(pixel / page.columns(), pixel % page.columns()) = x[0];
  }
}

class Sweep {
 public:
  Sweep(Report& report, const mlp::ImageModel& model, GreyView page, double budget)
      : report_(report),
        model_(model),
        page_(page),
        budget_(budget),
        sample_(page.row_range(0, std::min<Index>(page.rows(), 64))),
        expected_(mlp::reference::run(model, sample_, {0, 0, sample_.columns(), sample_.rows()})),
        mask_(page.rows(), page.columns()),
        outputs_(page.rows(), page.columns()) {}

  /// The paper's arrangement. Each stage waits for the device, so that it can be timed alone.
  void time_stages(Index width, Json& row) {
    std::unique_ptr<mlp::Backend> backend;
    std::map<Stage, double> sums;
    double total = 0;
    const auto around = [&](Stage stage, const Work& work) {
      const bool on_device = stage == Stage::product || stage == Stage::activation;
      const double seconds = on_device ? backend->time(work) : wall_clock([&] {
        work();
        if (stage != Stage::host_copy) gl::finish();
      });
      sums[stage] += seconds;
      total += seconds;
    };
    backend = report_.open({"gl-passes", {}, {width, true, around}});
    const auto engine = backend->load(model_);
    if (!is_right(*engine, row)) return;

    const GreyView part = part_for(*engine, width);
    const double scale = double(page_.rows()) / double(part.rows());
    sums.clear();
    total = 0;
    const Clock clock = [&](const Work& work) {
      const double before = total;
      work();
      return total - before;
    };
    Timing timing = measure(
        clock, [&] { run(*engine, part); }, budget_);
    timing.median *= scale;
    add_timing(row, timing);
    for (const auto& [stage, key] : stage_keys) row[key] = timing.median * sums[stage] / total;
    if (scale > 1)
      report_.add_note("Where the page would exceed the budget, its top is timed and scaled up.");
  }

  /// The default arrangement, on the device from page to mask.
  void time_default(Index width, Json& row) {
    const auto backend = report_.open({"gl-passes", {}, {width}});
    const auto engine = backend->load(model_);
    if (!is_right(*engine, row)) return;
    const GreyView part = part_for(*engine, 8 * width);
    const Rect tile{0, 0, std::min(part.columns(), engine->max_side()),
                    std::min(part.rows(), engine->max_side())};
    engine->upload(part.block(tile));
    const double scale = double(page_.rows() * page_.columns()) / double(tile.width * tile.height);
    row["default_seconds"] = scale * measure(
                                         clock_of(*backend), [&] { engine->run(false); }, budget_)
                                         .median;
  }

  double time_plain_cpu() {
    run_plainly(model_, sample_, outputs_);
    Json row{{"path", "the plain CPU code"}};
    report_.check(row, mlp::reference::largest_error(outputs_, expected_), mlp::Precision::fp32);
    const auto work = [&](GreyView part) { run_plainly(model_, part, outputs_); };
    const GreyView part = affordable_part(page_, 8, budget_, work);
    return measure(
               wall_clock, [&] { work(part); }, budget_)
               .median *
           double(page_.rows()) / double(part.rows());
  }

 private:
  void run(mlp::PageEngine& engine, GreyView part) {
    mlp::run_page(engine, model_, part, {mask_, {}});
  }

  GreyView part_for(mlp::PageEngine& engine, Index pixels_per_draw) {
    const Index fewest = round_up(divide_up(4 * pixels_per_draw, page_.columns()), 8);
    return affordable_part(page_, fewest, budget_, [&](GreyView part) { run(engine, part); });
  }

  bool is_right(mlp::PageEngine& engine, Json& row) {
    std::ranges::fill(outputs_.values(), NAN);
    mlp::run_page(engine, model_, sample_, {mask_, outputs_});
    return report_.check(row, mlp::reference::largest_error(outputs_, expected_),
                         mlp::Precision::fp32);
  }

  Report& report_;
  const mlp::ImageModel& model_;
  GreyView page_;
  double budget_;
  GreyView sample_;
  mlp::reference::Outputs expected_;
  GreyImage mask_;
  Matrix<float> outputs_;
};

double creation_seconds(const Json& row) {
  return row["host_copy_seconds"].get<double>() + row["upload_seconds"].get<double>();
}

void add_papers_figures(Report& report) {
  render::Chart total{"(a) Total time", "width of texture X", "ms"};
  render::Chart creation{"(b) Texture creation", "width of texture X", "ms"};
  for (const Json& row : report.rows()) {
    const auto add = [&](render::Chart& chart, const char* name, double seconds) {
      chart.add(name, row["width"].dump(), 1e3 * seconds);
    };
    add(total, "total", row["seconds"]);
    add(total, "texture creation", creation_seconds(row));
    add(total, "product", row["product_seconds"]);
    add(total, "sigmoid", row["sigmoid_seconds"]);
    add(total, "readback", row["readback_seconds"]);
    add(creation, "texture creation", creation_seconds(row));
    add(creation, "host-to-host copy", row["host_copy_seconds"]);
    add(creation, "upload", row["upload_seconds"]);
  }
  report.add_chart(total);
  report.add_chart(creation);
}

void add_papers_table(Report& report, double plain_seconds) {
  const auto best_by = [&](const char* key) -> const Json& {
    return *std::ranges::min_element(report.rows(), {},
                                     [&](const Json& row) { return row[key].get<double>(); });
  };
  const Json& best = best_by("seconds");
  const Index best_default = best_by("default_seconds")["width"];
  const double speed_up = plain_seconds / best["seconds"].get<double>();
  Report table("The paper's table, in seconds", {{"machine", "machine"},
                                                 {"creation_seconds", "texture creation", "{:.3f}"},
                                                 {"product_seconds", "product", "{:.3f}"},
                                                 {"sigmoid_seconds", "sigmoid", "{:.3f}"},
                                                 {"seconds", "total", "{:.3f}"},
                                                 {"cpu_seconds", "plain CPU code", "{:.3f}"},
                                                 {"speed_up", "speed-up", "{:.1f}"}});
  table.add_row({{"machine", "Jung and Oh: Radeon 9800 XT, Pentium 4, width 512"},
                 {"creation_seconds", 0.18},
                 {"product_seconds", 0.14},
                 {"sigmoid_seconds", 0.06},
                 {"seconds", 0.38},
                 {"cpu_seconds", 11.743},
                 {"speed_up", 11.743 / 0.38}});
  table.add_row(
      {{"machine", fmt::format("here, width {}, readback included", best["width"].dump())},
       {"creation_seconds", creation_seconds(best)},
       {"product_seconds", best["product_seconds"]},
       {"sigmoid_seconds", best["sigmoid_seconds"]},
       {"seconds", best["seconds"]},
       {"cpu_seconds", plain_seconds},
       {"speed_up", speed_up}});
  report.add_table("papers_table", table);
  report.add_fact("best_width", best["width"]);
  report.add_fact("best_default_width", best_default);
  report.add_fact("speed_up", speed_up);
  std::vector<Index> as_good;
  for (const Json& row : report.rows()) {
    const double noise = std::max(row["spread"].get<double>(), best["spread"].get<double>());
    if (row["seconds"] <= (1 + noise) * best["seconds"].get<double>())
      as_good.push_back(row["width"]);
  }
  report.add_fact("best_widths", as_good);
  report.add_note(
      as_good.size() > 1
          ? fmt::format("No width wins: {} are within the noise of each other.",
                        fmt::join(as_good, ", "))
          : fmt::format(
                "The best width is {} in the paper's arrangement, and {} in the default one.",
                as_good[0], best_default));
}

}  // namespace

Report bench_widths(const mlp::ImageModel& model, GreyView page, std::vector<Index> widths,
                    const Options& options) {
  Report report(fmt::format("A {} x {} page through {} as render passes, in ms", page.columns(),
                            page.rows(), model.network().shape()),
                {{"width", "width", "{:.0f}"},
                 {"host_copy_seconds", "host copy", "{:.1f}", 1e3},
                 {"upload_seconds", "upload", "{:.1f}", 1e3},
                 {"product_seconds", "product", "{:.1f}", 1e3},
                 {"sigmoid_seconds", "sigmoid", "{:.1f}", 1e3},
                 {"readback_seconds", "readback", "{:.1f}", 1e3},
                 {"seconds", "total", "{:.1f}", 1e3},
                 {"spread", "spread", "{:.1f}%", 100},
                 {"default_seconds", "default arrangement", "{:.1f}", 1e3}});
  const auto context = backends::open({"gl-passes"});
  const Index limit = gl::query_limits().texture_size;
  if (std::ranges::any_of(widths, [&](Index width) { return width > limit; })) {
    throw UsageError(fmt::format("this driver's textures are {} wide at most", limit));
  }
  if (widths.empty()) {
    for (Index width = 16; width <= limit; width *= 2) widths.push_back(width);
  }

  Sweep sweep(report, model, page, options.budget);
  for (const Index width : widths) {
    Json row{{"width", width}, {"path", fmt::format("width {}", width)}};
    sweep.time_stages(width, row);
    sweep.time_default(width, row);
    if (row.contains("seconds") && row.contains("default_seconds")) report.add_row(row);
  }
  if (report.rows().empty()) return report;
  add_papers_figures(report);
  add_papers_table(report, sweep.time_plain_cpu());
  return report;
}

}  // namespace texelnet::bench
