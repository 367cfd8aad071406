#include "bench/gng_bench.h"

#include <fmt/core.h>

#include "gng/cpu_backend.h"
#include "gng/fitting.h"
#include "gng/reference.h"
#include "gng/tracking.h"

namespace texelnet::bench {
namespace {

using gng::Search;

/// The pixels of a ring around (`centre`, 150).
gng::Cloud ring(int centre) {
  gng::Cloud cloud{{Index{300} * 300, 2}};
  Index count = 0;
  for (int y = 0; y < 300; ++y) {
    for (int x = centre - 150; x < centre + 150; ++x) {
      if (std::abs(std::hypot(x - centre, y - 150) - 110) > 30) continue;
      cloud.points(count, 0) = x;
      cloud.points(count++, 1) = y;
    }
  }
  cloud.points.keep_rows(count);
  return cloud;
}

gng::Points entered(const gng::Cloud& cloud) {
  gng::Points points = gng::Normalisation::around(cloud).apply(cloud);
  if (gng::first_graph(points, 0).edges.empty()) throw Error("a graph needs two different points");
  return points;
}

gng::Graph learn(gng::Backend& backend, const gng::Graph& start, const gng::Points& points,
                 const gng::Rule& rule, Search search, Index signals) {
  return gng::fit(backend, points, start, rule, search, {.signals = signals});
}

/// Plays frames that are decoded already, from a place of its own.
class Replay final : public gng::Stream {
 public:
  Replay(const std::vector<gng::Cloud>& frames, Index first, Index count)
      : frames_(frames), next_(first), end_(first + count) {}

  std::optional<gng::Cloud> next() override {
    if (next_ == end_) return {};
    return frames_[next_++ % frames_.size()];
  }
  void learnt(const gng::Cloud& frame, const gng::Points& /*points*/,
              const gng::Model& model) override {
    times.push_back(watch_.seconds());
    shares.push_back(gng::share_on_pixels(model, frame));
  }

  std::vector<double> times, shares;

 private:
  const std::vector<gng::Cloud>& frames_;
  Index next_, end_;
  Stopwatch watch_;
};

class Experiments {
 public:
  Experiments(Report& report, const Options& options) : report_(report), options_(options) {
    for (const char* name : {"cuda", "cpu"}) {
      if (auto backend = report.open_with([&] { return backends::open_gng(name); }))
        backends_.push_back(std::move(backend));
    }
  }

  /// Before it is timed, each path must follow the reference on a young graph. On the full-grown
  /// one it must give, bit for bit, what the CPU gives with the other kind of search.
  void time_graphs(const gng::Points& points, int nodes, std::initializer_list<int> lambdas,
                   std::span<const Index> streams) {
    gng::Rule rule{
        .max_nodes = nodes, .beta = gng::Rule::default_beta(nodes), .seed = options_.seed};
    gng::Graph grown;
    for (const int lambda : lambdas) {
      for (const auto& backend : backends_) {
        for (const Search search : {Search::indexed, Search::every_node}) {
          const std::string path =
              backend->name() + (search == Search::indexed ? " exact" : " paper");
          if (!options_.wants(path)) continue;
          if (grown.edges.empty()) {
            grown = gng::fit(*backends_[0], points, gng::first_graph(points, rule.seed), rule,
                             Search::indexed, {});
          }
          rule.lambda = lambda;
          const Search other = search == Search::indexed ? Search::every_node : Search::indexed;
          const double young_error = reference_error(*backend, search);
          const double error = gng::reference::difference(
              learn(*backend, grown, points, rule, search, 10'000),
              learn(*backends_.back(), grown, points, rule, other, 10'000));
          for (const Index count : streams) {
            Json row{{"work", fmt::format("{}-D, {} nodes", points.dimensions, nodes)},
                     {"streams", count},
                     {"lambda", lambda},
                     {"path", path}};
            if (report_.check(row, young_error, 1e-5) && report_.check(row, error, 0))
              time_streams(*backend->make_gas(rule, search, count), grown, points, row);
            const bool on_host = backends::capabilities(backend->name()).on_host;
            if (nodes == 20'000 && count == 1) row["paper"] = on_host ? 2.8 : 17;
            if (count == 16 && !on_host) row["paper"] = 3;
            report_.add_row(row);
          }
        }
      }
    }
  }

  /// The mean frame of the slowest stream, from when its graph has grown, with transfers.
  void time_tracking(const std::vector<gng::Cloud>& frames, Index streams, Report& table) {
    for (const auto& backend : backends_) {
      if (!options_.wants(backend->name() + " track")) continue;
      const Index count = std::clamp<Index>(Index(160 * options_.budget), 3, 1000);
      std::vector<std::unique_ptr<Replay>> replays;
      std::vector<gng::Stream*> pointers(streams);
      for (Index i = 0; i < streams; ++i)
        pointers[i] = replays.emplace_back(std::make_unique<Replay>(frames, i, count)).get();
      const gng::OpenBackend open = [&] { return backends::open_gng(backend->name()); };
      const gng::Rule& rule = gng::tracking_rule;
      gng::track(pointers, {&open, 1}, rule, Search::indexed,
                 gng::tracking_signals * rule.max_nodes);
      std::vector<double> shares;
      double slowest = 0;
      for (const auto& replay : replays) {
        if (!replay->failure.empty()) throw Error(replay->failure);
        shares.insert(shares.end(), replay->shares.begin(), replay->shares.end());
        // The last frame is handed over with no learning beside it.
        slowest =
            std::max(slowest, (replay->times[count - 2] - replay->times[0]) / double(count - 2));
      }
      std::ranges::sort(shares);
      table.add_row(
          {{"work", fmt::format("a frame of {} streams, {} nodes", streams, rule.max_nodes)},
           {"path", backend->name() + " track"},
           {"seconds", slowest},
           {"on_foreground", shares[shares.size() / 2]}});
    }
  }

  /// From the points on the host to the graph on the host.
  void time_batch(int nodes, Report& table) {
    gng::Points points;
    for (const auto& backend : backends_) {
      if (!options_.wants(backend->name() + " batch")) continue;
      if (points.count() == 0) points = entered(hills(Index{10} * nodes));
      gng::Graph graph;
      const auto fit = [&] {
        graph =
            gng::fit_batch(*backend, points, gng::first_graph(points, 0), {.max_nodes = nodes}, {});
      };
      const Timing timing = measure_runs([&] { return wall_clock(fit); }, 2 * options_.budget);
      table.add_row(
          {{"work", fmt::format("{} nodes from {} points", graph.nodes.count(), points.count())},
           {"path", backend->name() + " batch"},
           {"seconds", timing.median},
           {"rms_error", gng::rms_error(backend->nearest(points, graph.nodes))}});
    }
  }

 private:
  void time_streams(gng::Gas& gas, gng::Graph grown, const gng::Points& points, Json& row) const {
    const auto streams = row["streams"].get<Index>();
    for (Index i = 0; i < streams; ++i) {
      gas.load(i, grown);
      gas.show(i, points);
      grown.signals += 1'000'003;  // so that each draws other signals
    }
    Index signals = 500;
    const auto run = [&] { return wall_clock([&] { gas.step(std::vector(streams, signals)); }); };
    while (run() < options_.budget / 8) signals *= 2;
    const Timing timing = measure_runs(run, options_.budget / 2);
    row["signals_a_second"] = double(streams * signals) / timing.median;
    row["adjustments_a_second"] = double(signals) / timing.median / row["lambda"].get<double>();
  }

  Report& report_;
  const Options& options_;
  std::vector<std::unique_ptr<gng::Backend>> backends_;
};

}  // namespace

gng::Cloud hills(Index count) {
  gng::Cloud cloud{{count, 3}};
#pragma omp parallel for
  for (Index i = 0; i < count; ++i) {
    Random random(0, i);
    const double x = cloud.points(i, 0) = random.uniform(-5, 5);
    const double y = cloud.points(i, 1) = random.uniform(-5, 5);
    cloud.points(i, 2) = std::sin(x) * std::cos(1.3 * y);
  }
  return cloud;
}

double reference_error(gng::Backend& backend, Search search) {
  constexpr Index signals = 2500;
  const gng::Points points = entered(hills(2000));
  const gng::Rule rule{.max_nodes = 100, .lambda = 20, .max_age = 30, .beta = 0.999};
  const gng::Graph start = gng::first_graph(points, rule.seed);
  return gng::reference::difference(learn(backend, start, points, rule, search, signals),
                                    gng::reference::learn(start, points, rule, signals));
}

Report bench_gng(GasInputs inputs, const GasSizes& sizes, const Options& options) {
  if (inputs.cloud.points.empty()) inputs.cloud = hills(250'000);
  if (inputs.shape.points.empty()) inputs.shape = ring(150);
  for (int i = inputs.frames.empty() ? 0 : 40; i < 40; ++i)
    inputs.frames.push_back(ring(150 + 8 * std::abs(i - 20)));
  Report report("Full-grown graphs; an adjustment is lambda signals of one stream",
                {{"work", "graph"},
                 {"streams", "streams", "{:.0f}"},
                 {"lambda", "lambda", "{:.0f}"},
                 {"path", "path"},
                 {"signals_a_second", "M signals/s in all", "{:.3g}", 1e-6},
                 {"adjustments_a_second", "adjustments/s", "{:.0f}"},
                 {"paper", "the paper's", "{:.3g}"}});
  Experiments experiments(report, options);
  const gng::Points cloud = entered(inputs.cloud);
  for (const Index nodes : sizes.nodes)
    experiments.time_graphs(cloud, int(nodes), {500, 1000}, std::array<Index, 1>{1});
  experiments.time_graphs(entered(inputs.shape), int(sizes.nodes[0]), {500}, sizes.streams);

  Report others("Tracking and batch mode", {{"work", "work"},
                                            {"path", "path"},
                                            {"seconds", "ms", "{:.1f}", 1e3},
                                            {"on_foreground", "% on the foreground", "{:.1f}", 100},
                                            {"rms_error", "RMS error", "{:.4g}"}});
  experiments.time_tracking(inputs.frames, std::min<Index>(std::ranges::max(sizes.streams), 64),
                            others);
  experiments.time_batch(int(sizes.batch_nodes), others);
  report.add_table("others", others);

  render::Chart chart{"Signals learnt by all streams", "streams", "M signals/s"};
  for (const Json& row : report.rows()) {
    if (!row.contains("signals_a_second") || !row["work"].get<std::string>().starts_with("2-D"))
      continue;
    chart.add(row["path"], row["streams"].dump(), 1e-6 * row["signals_a_second"].get<double>());
  }
  report.add_chart(chart);
  return report;
}

}  // namespace texelnet::bench
