#include "backends/trial.h"

#include "core/error.h"

namespace texelnet::backends {
namespace {

constexpr Index trial_side = 512;

/// A shorter job, of about 100 pages of 150 dpi through `ink`, would not repay a trial.
constexpr double least_tried_multiply_adds = 1e12;

/// Times vary, and while a GPU works, the cores are free to decode.
constexpr double clear_gain = 1.3;

}  // namespace

Request quickest(const Request& chosen, double expected_seconds,
                 const std::function<double(const Request&)>& seconds) {
  double least = seconds(chosen);
  if (least <= expected_seconds) return chosen;
  std::vector<Request> others{{"cpu"}};
  if (chosen.precision == mlp::Precision::fp16)
    others.insert(others.begin(), chosen)->precision = mlp::Precision::fp32;
  Request best = chosen;
  for (const Request& other : others) {
    if (const double time = seconds(other); clear_gain * time < least) {
      least = time;
      best = other;
    }
  }
  return best;
}

double time_tile(mlp::Backend& backend, const graph::Graph& graph, Index side) {
  const std::unique_ptr<graph::Engine> engine = backend.load_graph(graph);
  const graph::Image<std::uint8_t> tile(graph.channels(0), side, side);
  engine->prepare(graph::make_plan(graph, side, side));
  engine->upload(0, tile.view());
  double least = INFINITY;
  for (int run = 0; run < 3; ++run) least = std::min(least, backend.time([&] { engine->run(); }));
  return least;
}

std::unique_ptr<mlp::Backend> open_for(const graph::Graph& graph, const Request& request,
                                       const Job& job,
                                       const std::function<void(mlp::Backend&)>& load) {
  std::unique_ptr<mlp::Backend> first = open(request, job, load);
  if (request.name != "auto" || capabilities(first->name()).on_host ||
      job.multiply_adds < least_tried_multiply_adds) {
    return first;
  }
  const auto is_first = [&](const Request& one) {
    return one.name == first->name() && one.precision == first->precision();
  };
  Request best{first->name(), first->precision(), request.passes, false, request.gpu};
  try {
    const double work = Job::graph(graph, trial_side, trial_side).multiply_adds;
    best = quickest(best, work / assumed_gpu_rate(best.name), [&](const Request& one) {
      return time_tile(is_first(one) ? *first : *open(one), graph, trial_side);
    });
  } catch (const Error&) {  // The graph takes no such tile, or the device has no room for it.
    return first;
  }
  if (is_first(best)) return first;
  try {
    return open(best, job, load);
  } catch (const Error&) {  // It had room for the tile, but not for the job.
    load(*first);
    return first;
  }
}

}  // namespace texelnet::backends
