#include "bench/training_bench.h"

#include <fmt/core.h>

#include "bench/random_rows.h"
#include "mlp/reference.h"

namespace texelnet::bench {
namespace {

mlp::Network regressor(const std::vector<Index>& shape, mlp::Activation hidden,
                       std::uint64_t seed) {
  std::vector<mlp::Activation> activations(shape.size() - 2, hidden);
  activations.push_back(mlp::Activation::identity);
  return mlp::random_network(shape, activations, seed);
}

Matrix<float> repeated(const Matrix<float>& rows, Index times) {
  Matrix<float> all(times * rows.rows(), rows.columns());
  for (Index i = 0; i < times; ++i)
    copy(rows.view(), all.view().row_range(i * rows.rows(), rows.rows()));
  return all;
}

/// The wall time of a step, in runs that are long enough to fill the device's queue.
Timing time_steps(mlp::Backend& backend, const mlp::TrainingTask& task, double budget) {
  const auto trainer = backend.make_trainer(task);
  const auto run = [&](Index steps) {
    const Stopwatch watch;
    backend.time([&] { trainer->step(steps); });
    return watch.seconds();
  };
  run(1);
  const Index steps = run(1) < 0.002 ? 256 : 1;
  const Timing timing = measure_runs([&] { return run(steps); }, budget);
  return {timing.median / double(steps), timing.spread, timing.samples};
}

}  // namespace

// The batch repeats a few rows, so that the reference is quick at any size.
double gradient_error(mlp::Backend& backend, const std::vector<Index>& shape, Index batch) {
  const Matrix<float> rows = random_rows(16, shape.front(), 4);
  const Matrix<float> targets = random_rows(16, shape.back(), 5);
  const Matrix<float> all_rows = repeated(rows, divide_up(batch, 16));
  const Matrix<float> all_targets = repeated(targets, divide_up(batch, 16));
  const mlp::TrainingTask task{regressor(shape, mlp::Activation::tanh, 1),
                               {all_rows, all_targets},
                               {.batch_size = all_rows.rows()}};
  const auto trainer = backend.make_trainer(task);
  trainer->step(1);  // Adam's first mean is a known share of the gradient.
  const std::vector<float> means = trainer->state().mean_gradient;
  double error = 0;
  double largest = 0;
  for (Index i = std::ssize(means) - 1; i >= 0; i -= std::ssize(means) / 100 + 1) {
    constexpr float step = 1.0F / 512;
    const auto loss = [&](float change) {
      std::vector<float> parameters = task.network.parameters();
      parameters[i] += change;
      return mlp::reference::loss(task.network.with_parameters(parameters), rows, targets);
    };
    const double wanted = (loss(step) - loss(-step)) / (2 * step);
    const double gap = means[i] / (1 - mlp::Step::beta1) - wanted;
    error = std::isnan(gap) ? INFINITY : std::max(error, std::abs(gap));
    largest = std::max(largest, std::abs(wanted));
  }
  return error / largest;
}

double gradient_tolerance(mlp::Precision precision) {
  return precision == mlp::Precision::fp32 ? 1e-4 : 5e-3;
}

Report bench_training(const std::vector<std::vector<Index>>& shapes,
                      const std::vector<Index>& batches, const Options& options) {
  Report report("A step of training with Adam, on shuffled rows that lie on the device",
                {{"shape", "network"},
                 {"batch", "batch"},
                 {"path", "path"},
                 {"seconds", "ms", "{:.4g}", 1e3},
                 {"spread", "spread %", "{:.0f}", 100},
                 {"rows_per_second", "million rows a second", "{:.1f}", 1e-6},
                 {"error", "error", "{:.1e}"}});
  for (const std::vector<Index>& shape : shapes) {
    const Index count =
        std::max(std::ranges::max(batches), std::min<Index>(1 << 20, (1 << 27) / shape.front()));
    require_memory(4.0 * double(count) * double(shape.front() + shape.back()), "the rows");
    const Matrix<float> rows = random_rows(count, shape.front(), options.seed);
    const Matrix<float> targets = random_rows(count, shape.back(), options.seed + 1);
    const mlp::Network network = regressor(shape, mlp::Activation::relu, options.seed);
    for (const backends::Path& path : backends::paths()) {
      if (!options.wants(path.label) || !backends::capabilities(path.request.name).trains) continue;
      const auto backend = report.open(path.request);
      if (!backend) continue;
      for (const Index batch : batches) {
        Json row{{"shape", network.shape()}, {"batch", batch}, {"path", path.label}};
        if (report.check(row, gradient_error(*backend, shape, batch),
                         gradient_tolerance(path.request.precision))) {
          const Index whole = count / batch * batch;
          const Timing timing =
              time_steps(*backend,
                         {network,
                          {rows.view().row_range(0, whole), targets.view().row_range(0, whole)},
                          {.epochs = 1'000'000, .batch_size = batch}},
                         options.budget);
          add_timing(row, timing);
          row["rows_per_second"] = double(batch) / timing.median;
        }
        report.add_row(row);
      }
    }
  }
  render::Chart chart{"A step of training", "network, batch", "million rows a second", false};
  for (const Json& row : report.rows()) {
    if (!row.contains("seconds")) continue;
    chart.add(row["path"],
              fmt::format("{}, {}", row["shape"].get<std::string>(), row["batch"].get<Index>()),
              1e-6 * row["rows_per_second"].get<double>());
  }
  report.add_chart(chart);
  return report;
}

}  // namespace texelnet::bench
