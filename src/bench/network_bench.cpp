#include "bench/network_bench.h"

#include <fmt/core.h>

#include "bench/graph_check.h"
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
    try {
      time(*backend, since_start, row);
      report.add_row(row);
    } catch (const Unavailable& error) {  // This back end cannot hold this network.
      report.add_note(fmt::format("Skipped {}: {}.", path.label, error.what()));
    }
  }
}

void add_chart(Report& report, const std::string& title, const char* place_key) {
  render::Chart chart{title, place_key, "ms", false};
  for (const Json& row : report.rows()) {
    const auto add = [&](const std::string& series, const char* key) {
      if (row.contains(key)) chart.add(series, row[place_key], 1e3 * row[key].get<double>());
    };
    const bool by_shape = row.contains("shape");
    add(by_shape ? row["path"] : "on the device", "seconds");
    if (!by_shape) add("with transfers", "seconds_with_transfers");
  }
  report.add_chart(chart);
}

void time_layers(Report& report, const mlp::Network& network, Index rows, const Json& start,
                 const Options& options) {
  const Matrix<float> table = random_rows(rows, network.inputs(), options.seed);
  const Index checked = std::min<Index>(rows, 1000);  // the last rows, where edges go wrong
  const reference::Outputs expected =
      reference::run(network, table.view().row_range(rows - checked, checked));

  for_each_path(
      report, options, start, [&](mlp::Backend& backend, const Stopwatch& since_start, Json& row) {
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
    time_layers(report, network, rows, {{"shape", network.shape()}}, options);
  }
  add_chart(report, "One table, on the device", "shape");
  return report;
}

Report bench_layers(const mlp::Network& network, Index rows, const Options& options) {
  Report report(fmt::format("{} rows through {}", rows, network.shape()), columns({}));
  time_layers(report, network, rows, Json::object(), options);
  add_chart(report, "One table", "path");
  return report;
}

Report bench_graph(const mlp::GraphModel& model, Index width, Index height,
                   const Options& options) {
  const graph::Graph& graph = model.graph;
  const GraphCheck check(model, width, height, options.seed);
  const graph::Plan plan = graph::make_plan(graph, width, height);
  const std::string input = model.takes_rows() ? fmt::format("{} rows", width * height)
                                               : fmt::format("{} x {}", width, height);
  std::vector<Report::Column> shown = columns({});
  shown.insert(shown.end() - 2, {"seconds_to_first_result", "first result, ms", "{:.0f}", 1e3});
  Report report(fmt::format("{} through a graph of {} passes", input, graph.passes().size()),
                shown);
  report.add_fact("width", width);
  report.add_fact("height", height);
  report.add_fact("multiply_adds", plan.multiply_adds(graph));

  std::vector<float> output = check.blank_output();
  for_each_path(
      report, options, Json::object(),
      [&](mlp::Backend& backend, const Stopwatch& since_start, Json& row) {
        const std::unique_ptr<graph::Engine> engine = backend.load_graph(graph);
        row["seconds_to_start"] = since_start.seconds();
        Index tiles = 0;
        check.run(*engine, output, [&](Index, Index) { ++tiles; });
        row["seconds_to_first_result"] = since_start.seconds();
        row["method"] = engine->method();
        const double error = check.error(*engine, output);
        std::ranges::fill(output, NAN);
        if (!report.check(row, error, GraphCheck::tolerance(backend.precision()))) return;
        const auto whole = [&] { check.run(*engine, output); };
        row["seconds_with_transfers"] = measure(wall_clock, whole, options.budget).median;
        std::ranges::fill(output, NAN);
        if (tiles > 1) {
          report.add_note("An input of more than one tile has no time on the device alone.");
          return;
        }
        add_timing(row, measure(
                            clock_of(backend), [&] { engine->run(); }, options.budget));
      });
  add_chart(report, input, "path");
  return report;
}

}  // namespace texelnet::bench
