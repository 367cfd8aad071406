#include "bench/network_bench.h"

#include <fmt/core.h>

#include "bench/random_rows.h"
#include "core/progress.h"
#include "mlp/reference.h"
#include "mlp/tiling.h"

namespace texelnet::bench {
namespace {

namespace reference = mlp::reference;

std::vector<Report::Column> columns(std::vector<Report::Column> first) {
  first.insert(first.end(), {{"path", "path"},
                             {"seconds", "on device, ms", "{:.4g}", 1e3},
                             {"spread", "spread", "{:.1f}%", 100},
                             {"seconds_with_transfers", "with transfers, ms", "{:.4g}", 1e3},
                             {"seconds_to_start", "start-up, ms", "{:.0f}", 1e3},
                             {"error", "error", "{:.1e}"},
                             {"method", "method"}});
  return first;
}

/// Calls `time(backend, row)` for each path that is wanted and present.
template <class Time>
void for_each_path(Report& report, const Options& options, const Json& start, Time time) {
  for (backends::Path path : backends::paths()) {
    if (!options.wants(path.label)) continue;
    path.request.passes = options.passes;
    const Stopwatch since_start;
    const std::unique_ptr<mlp::Backend> backend = report.open(path.request);
    if (!backend) continue;
    Json row = start;
    row.update({{"path", path.label},
                {"backend", backend->name()},
                {"precision", name(backend->precision())}});
    time(*backend, since_start, row);
    report.add_row(row);
  }
}

void add_chart(Report& report, const std::string& title, const char* place_key) {
  render::Chart chart{title, place_key, "ms", false};
  for (const Json& row : report.rows()) {
    if (!row.contains("seconds")) continue;
    const bool by_shape = row.contains("shape");
    chart.add(by_shape ? row["path"] : "on the device", row[place_key],
              1e3 * row["seconds"].get<double>());
    if (by_shape) continue;
    chart.add("with transfers", row[place_key], 1e3 * row["seconds_with_transfers"].get<double>());
  }
  report.add_chart(chart);
}

}  // namespace

Report bench_extract(const mlp::ImageModel& model, GreyView page, const Options& options) {
  Report report(fmt::format("A {} x {} page through {}", page.columns(), page.rows(),
                            model.network().shape()),
                columns({}));
  const reference::Outputs expected =
      reference::run(model, page, {0, 0, page.columns(), page.rows()});
  for_each_path(
      report, options, Json::object(),
      [&](mlp::Backend& backend, const Stopwatch& since_start, Json& row) {
        const std::unique_ptr<mlp::PageEngine> engine = backend.load(model);
        row["seconds_to_start"] = since_start.seconds();
        GreyImage mask(page.rows(), page.columns(), 1);
        Matrix<float> probability(page.rows(), page.columns(), NAN);
        mlp::run_page(*engine, model, page, {mask, probability});
        row["method"] = engine->method();
        const double tolerance = reference::tolerance(backend.precision(), model);
        if (!report.check(row, reference::largest_error(probability, expected), tolerance)) return;

        const auto whole = [&] { mlp::run_page(*engine, model, page, {mask, {}}); };
        std::ranges::fill(mask.values(), 1);
        whole();
        if (reference::wrong_pixels(mask, expected, model.threshold(), tolerance) > 0) {
          report.check(row, 1, backend.precision());
          return;
        }
        row["seconds_with_transfers"] = measure(wall_clock, whole, options.budget).median;
        if (std::max(page.rows(), page.columns()) > engine->max_side()) {
          report.add_note("A page of more than one tile has no time on the device alone.");
          return;
        }
        add_timing(row, measure(
                            clock_of(backend), [&] { engine->run(false); }, options.budget));
      });
  add_chart(report, "One page", "path");
  return report;
}

Report bench_mlp(const std::vector<std::vector<Index>>& shapes, Index rows,
                 const Options& options) {
  Report report(fmt::format("{} rows through ReLU networks", rows), columns({{"shape", "shape"}}));
  for (const std::vector<Index>& sizes : shapes) {
    std::vector activations(sizes.size() - 1, mlp::Activation::relu);
    activations.back() = mlp::Activation::identity;
    const mlp::Network network = mlp::random_network(sizes, activations, options.seed);
    const Matrix<float> table = random_rows(rows, network.inputs(), options.seed);
    const Index checked = std::min<Index>(rows, 1000);  // the last rows, where edges go wrong
    const reference::Outputs expected =
        reference::run(network, table.view().row_range(rows - checked, checked));

    for_each_path(
        report, options, {{"shape", network.shape()}},
        [&](mlp::Backend& backend, const Stopwatch& since_start, Json& row) {
          const std::unique_ptr<mlp::RowEngine> engine = backend.load(network);
          row["seconds_to_start"] = since_start.seconds();
          Matrix<float> outputs(rows, network.outputs(), NAN);
          const auto whole = [&] { mlp::run_rows(*engine, table, outputs); };
          whole();
          row["method"] = engine->method();
          const auto tail = outputs.view().row_range(rows - checked, checked);
          if (!report.check(row, reference::largest_error(tail, expected), backend.precision()))
            return;
          row["seconds_with_transfers"] = measure(wall_clock, whole, options.budget).median;

          const Index resident = std::min(rows, engine->max_rows());
          engine->upload(table.view().row_range(0, resident));
          Timing timing = measure(
              clock_of(backend), [&] { engine->run(); }, options.budget);
          timing.median *= double(rows) / double(resident);
          add_timing(row, timing);
          if (resident < rows) {
            report.add_note(
                "Where the rows exceed one upload, the time on the device is scaled up from one.");
          }
        });
  }
  add_chart(report, "One table, on the device", "shape");
  return report;
}

}  // namespace texelnet::bench
