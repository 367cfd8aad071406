#include "gng/fitting.h"

#include "data/rows.h"

namespace texelnet::gng {
namespace {

bool must_stop(const Goal& goal, const Stopwatch& watch) {
  return (goal.seconds > 0 && watch.seconds() >= goal.seconds) ||
         (goal.is_interrupted && goal.is_interrupted());
}

/// One graph on a gas, within a time budget.
class Run {
 public:
  Run(Backend& backend, const Points& points, Search search, const Goal& goal, Progress progress)
      : backend_(backend),
        points_(points),
        search_(search),
        goal_(goal),
        progress_(std::move(progress)) {}

  void start(const Graph& graph, const Rule& rule, Index expected) {
    gas_ = backend_.make_gas(rule, search_, 1);
    gas_->load(0, graph);
    gas_->show(0, points_);
    expected_ = done_ + expected;
  }

  bool is_late() const { return must_stop(goal_, watch_); }

  /// In pieces of some hundredths of a second, which changes nothing in the result.
  Graph learn(Index signals) {
    while (signals > 0 && !is_late()) {
      const Index count = std::min(signals, piece_);
      const double seconds = wall_clock([&] { gas_->step({&count, 1}); });
      if (count == piece_ && seconds < (goal_.seconds > 0 ? goal_.seconds / 50 : 0.1)) piece_ *= 2;
      signals -= count;
      done_ += count;
      if (progress_ && done_ < expected_) progress_(done_, expected_);
    }
    return gas_->graph(0);
  }

 private:
  Backend& backend_;
  const Points& points_;
  Search search_;
  const Goal& goal_;
  Progress progress_;
  Stopwatch watch_;
  std::unique_ptr<Gas> gas_;
  Index piece_ = 1000, done_ = 0, expected_ = 0;
};

Points sample_of(const Points& points, Index count) {
  const auto pick = [&](Index i) { return shuffled(i, points.count(), 0); };
  return {data::Rows(points.values).gather(std::min<Index>(count, points.count()), pick),
          points.dimensions};
}

Graph without_isolated(const Points& nodes, std::vector<Edge> edges) {
  std::vector<int> numbers(nodes.count(), -1);
  for (const Edge& edge : edges) numbers[edge.a] = numbers[edge.b] = 0;
  std::vector<int> kept;
  for (int node = 0; node < nodes.count(); ++node) {
    if (numbers[node] < 0) continue;
    numbers[node] = int(kept.size());
    kept.push_back(node);
  }
  for (Edge& edge : edges) edge = {numbers[edge.a], numbers[edge.b]};
  return Graph::of(
      {data::Rows(nodes.values).gather(std::ssize(kept), [&](Index i) { return kept[i]; }),
       nodes.dimensions},
      std::move(edges));
}

}  // namespace

Graph fit(Backend& backend, const Points& points, const Graph& start, Rule rule, Search search,
          const Goal& goal, const Progress& progress) {
  Run run(backend, points, search, goal, progress);
  Graph graph = start;
  const auto missing = [&] {
    return std::max(Index{rule.max_nodes} - graph.nodes.count(), Index{0});
  };
  const Index growth = missing() * rule.lambda;
  run.start(graph, rule, goal.signals > 0 ? goal.signals : growth + goal.settle * rule.max_nodes);
  if (goal.signals > 0) return run.learn(goal.signals);

  if (goal.rms_error == 0) graph = run.learn(growth);
  const Points sample = sample_of(points, goal.rms_error > 0 ? 50'000 : 0);
  for (Index left = growth; goal.rms_error > 0 && left > 0 && !run.is_late();) {
    if (rms_error(backend.nearest(sample, graph.nodes)) <= goal.rms_error) {
      rule.max_nodes = graph.nodes.count();
      run.start(graph, rule, goal.settle * rule.max_nodes);
      break;
    }
    const Index signals = std::min(left, Index{graph.nodes.count() / 32 + 1} * rule.lambda);
    graph = run.learn(signals);
    left -= signals;
  }
  graph = run.learn(goal.settle * rule.max_nodes);
  // Some nodes lose their last edge on the way. If many do, the points cannot hold more.
  for (int round = 0; round < 8 && missing() > 0; ++round)
    graph = run.learn(missing() * rule.lambda);
  return graph;
}

Graph fit_batch(Backend& backend, const Points& points, const Graph& start, const Rule& rule,
                const Goal& goal, const Progress& progress) {
  constexpr int points_a_node = 24, last_rounds = 10;
  const Stopwatch watch;
  const auto is_late = [&] { return must_stop(goal, watch); };
  int count = start.nodes.count();
  const int most = std::max(std::min(rule.max_nodes, points.count()), count);
  const auto engine = backend.make_batch(points, start.nodes, most);
  Random random(rule.seed);
  double mean_square = 1;
  const auto move = [&](int step) {
    const int first = int(random.below(step));
    const BatchEngine::Sample sample{first, step, divide_up(points.count() - first, step),
                                     0x1p16 / mean_square};
    const BatchEngine::Totals totals = engine->move(sample);
    mean_square = std::max(double(totals.error) / sample.error_unit / sample.count, 1e-30);
    return totals.splittable;
  };

  // Rounding can leave an error that no split removes, so the rounds are counted too.
  for (int round = 0; round < 400 && count < most && !is_late(); ++round) {
    const int step = std::max(points.count() / std::max(points_a_node * count, 4096), 1);
    int splittable = move(step);
    const auto is_done = [&] {
      return splittable == 0 || std::sqrt(mean_square) <= goal.rms_error;
    };
    if (is_done() && step > 1) splittable = move(1);
    if (is_done()) break;
    const int fresh = std::min({count / 8 + 1, most - count, splittable});
    engine->split(fresh);
    count += fresh;
    if (progress) progress(count, most);
  }
  for (int round = 0; round < last_rounds && (round == 0 || !is_late()); ++round) move(1);
  return without_isolated(engine->nodes(), engine->edges());
}

double rms_error(std::span<const Key> nearest) {
  double sum = 0;
  for (const Key key : nearest) sum += value_of(key);
  return std::sqrt(sum / double(nearest.size()));
}

}  // namespace texelnet::gng
