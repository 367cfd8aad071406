#include "bench/som_bench.h"

#include <fmt/core.h>

#include "som/map.h"
#include "som/reference.h"

namespace texelnet::bench {
namespace {

/// Checks, on a few rows, a search of the trained units and an epoch. The epoch starts from random
/// rows: trained units can be too alike for fp32 to order.
double error_on_sample(som::Backend& backend, const som::MapTask& task,
                       const Matrix<float>& units) {
  const Index rows = task.rows.rows();
  const Matrix<float> sample =
      task.rows.gather(std::min<Index>(rows, 200), [&](Index i) { return shuffled(i, rows, 0); });
  som::MapTask small{sample, som::rows_start(data::HostRows(task.rows), units.rows(), 1),
                     task.options};
  small.options.epochs = 1;
  return std::max(
      som::reference::search_error(sample, units, backend.search(sample, units, som::euclidean)),
      som::reference::relative_error(backend.make_trainer(small)->finish(),
                                     som::reference::train(small, 0, 1)));
}

void time_run(som::Backend& backend, const som::MapTask& task, Json row, const Options& options,
              Report& report) {
  Matrix<float> units;
  const Timing timing = measure_runs(
      [&] {
        const auto trainer = backend.make_trainer(task);
        const double seconds = backend.time([&] { trainer->step(trainer->steps()); });
        units = trainer->units();
        return seconds;
      },
      options.budget);
  if (report.check(row, error_on_sample(backend, task, units), 1e-5)) {
    add_timing(row, {timing.median / double(task.steps()), timing.spread, timing.samples});
    const som::Quality found =
        som::quality(task.options.grid, backend.search(task.rows, units, som::euclidean));
    row["quantization_error"] = found.quantization_error;
    row["topographic_error"] = found.topographic_error;
  }
  report.add_row(row);
}

}  // namespace

Matrix<float> gaussian_mixture(Index rows, Index columns, std::uint64_t seed) {
  require_memory(4.0 * double(rows) * double(columns), "the rows");
  Matrix<float> centres(100, columns);
  Random random(seed);
  std::ranges::generate(centres.values(), [&] { return 3 * random.normal(); });
  Matrix<float> mixture(rows, columns);
#pragma omp parallel for
  for (Index y = 0; y < rows; ++y) {
    Random own(seed, y + 1);
    const Index centre = own.below(centres.rows());
    for (Index x = 0; x < columns; ++x) mixture(y, x) = centres(centre, x) + own.normal();
  }
  return mixture;
}

Report bench_som(const std::vector<MapWork>& works, Index epochs, const Options& options) {
  Report report(fmt::format("A batch epoch: the mean of {}, rows resident", epochs),
                {{"work", "rows x columns, map"},
                 {"start", "start"},
                 {"path", "back end"},
                 {"seconds", "ms", "{:.3f}", 1e3},
                 {"spread", "spread %", "{:.0f}", 100},
                 {"quantization_error", "quantisation", "{:.4g}"},
                 {"topographic_error", "topographic", "{:.3f}"},
                 {"error", "error", "{:.1e}"}});
  for (const char* name : {"cuda", "cpu"}) {
    const auto backend = options.wants(name) ? report.open_som(name) : nullptr;
    if (!backend) continue;
    for (const auto& [data, grid] : works) {
      const data::Rows rows(data);
      som::require_room(grid, rows.columns());
      for (const bool pca : {true, false}) {
        const som::MapTask task{
            rows,
            pca ? som::pca_start(data::HostRows(rows), grid)
                : som::rows_start(data::HostRows(rows), grid.units(), options.seed),
            {.grid = grid, .radius = {som::default_radius(grid), 1}, .epochs = epochs}};
        const std::string work =
            fmt::format("{} x {}, {}x{}", rows.rows(), rows.columns(), grid.width, grid.height);
        time_run(*backend, task,
                 {{"work", work}, {"start", pca ? "pca" : "random"}, {"path", name}}, options,
                 report);
      }
    }
  }
  render::Chart chart{"A batch epoch", "rows x columns, map", "ms", false};
  for (const Json& row : report.rows()) {
    if (!row.contains("seconds")) continue;
    chart.add(
        fmt::format("{}, {}", row["path"].get<std::string>(), row["start"].get<std::string>()),
        row["work"], 1e3 * row["seconds"].get<double>());
  }
  report.add_chart(chart);
  return report;
}

}  // namespace texelnet::bench
