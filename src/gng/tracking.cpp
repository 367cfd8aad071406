#include "gng/tracking.h"

#include <omp.h>

#include <future>
#include <numeric>
#include <utility>

#include "gng/cpu_parts.h"
#include "gng/strays.h"

namespace texelnet::gng {
namespace {

/// A frame's signals are repeated while more than this share of the nodes lie in empty space.
constexpr double tolerated_share = 0.02;
constexpr int most_repeats = 9;

/// A frame on its way through the three stages.
struct Item {
  Cloud cloud;
  Points points;
  Graph graph;
  bool catches_up = false;
};

struct Lane {
  Stream* stream;
  Normalisation normalisation;
  Graph graph;
  bool started = false, ended = false;
  std::optional<Item> read, learning, finished;

  void read_next() {
    ended = ended || stream->is_interrupted();
    if (ended) return;
    std::optional<Cloud> cloud = stream->next();
    ended = !cloud;
    if (ended) return;
    Item item;
    item.cloud = *std::move(cloud);
    item.catches_up = stream->catches_up();
    if (!item.cloud.points.empty()) {
      if (normalisation.origin.empty()) normalisation = Normalisation::around(item.cloud);
      item.points = normalisation.apply(item.cloud);
    }
    read = std::move(item);
  }

  void hand_over(const Rule& rule) {
    if (std::optional<Item> item = std::exchange(finished, {})) {
      stream->learnt(item->cloud, item->points, {std::move(item->graph), normalisation, rule});
    }
  }

  void serve(const Rule& rule) {
    try {
      hand_over(rule);
      read_next();
    } catch (const std::exception& error) {
      if (stream->failure.empty()) stream->failure = error.what();
      ended = true;
    }
  }
};

void serve_all(std::vector<Lane>& lanes, const Rule& rule) {
  omp_set_num_threads(1);  // The streams are the parallel work.
  for (Lane& lane : lanes) lane.serve(rule);
}

/// In pieces, which change nothing in the result, so that an interrupt need not wait long.
void give_signals(Gas& gas, std::vector<Lane>& lanes, const std::vector<Index>& signals) {
  constexpr Index longest = 1'000'000;
  std::vector<Index> piece(lanes.size());
  for (Index done = 0; done < std::ranges::max(signals); done += longest) {
    if (done > 0 && lanes[0].stream->is_interrupted()) break;
    for (std::size_t i = 0; i < piece.size(); ++i)
      piece[i] = std::clamp<Index>(signals[i] - done, 0, longest);
    gas.step(piece);
  }
  for (Index i = 0; i < std::ssize(lanes); ++i) {
    if (signals[i] > 0) lanes[i].graph = gas.graph(i);
  }
}

bool lags(const Lane& lane) {
  return lane.learning->catches_up && !lane.stream->is_interrupted() &&
         share_of_stray_nodes(lane.graph.nodes, lane.learning->points) > tolerated_share;
}

void learn(Gas& gas, std::vector<Lane>& lanes, const Rule& rule, Index budget) {
  std::vector<Index> signals(lanes.size());
  for (Index i = 0; i < std::ssize(lanes); ++i) {
    Lane& lane = lanes[i];
    if (lane.learning)
      signals[i] = present(gas, i, lane.learning->points, rule, budget, lane.started);
  }
  give_signals(gas, lanes, signals);
  for (int repeat = 0; repeat < most_repeats; ++repeat) {
    for (std::size_t i = 0; i < lanes.size(); ++i)
      signals[i] = signals[i] > 0 && lags(lanes[i]) ? budget : 0;
    give_signals(gas, lanes, signals);
  }
  for (Lane& lane : lanes) {
    if (lane.learning) lane.learning->graph = lane.graph;
  }
}

void feed(const OpenBackend& open, std::vector<Lane> lanes, const Rule& rule, Search search,
          Index signals) {
  omp_set_num_threads(1);
  const std::unique_ptr<Backend> backend = open();
  const std::unique_ptr<Gas> gas = backend->make_gas(rule, search, std::ssize(lanes));
  for (bool busy = true; busy;) {
    std::future<void> served = std::async(std::launch::async, [&] { serve_all(lanes, rule); });
    learn(*gas, lanes, rule, signals);
    served.get();
    busy = false;
    for (Lane& lane : lanes) {
      if (lane.stream->is_interrupted()) lane.read.reset();
      lane.finished = std::exchange(lane.learning, std::exchange(lane.read, {}));
      busy |= lane.finished || lane.learning;
    }
  }
}

}  // namespace

Index present(Gas& gas, Index stream, const Points& points, const Rule& rule, Index budget,
              bool& started) {
  if (points.count() == 0) return 0;
  if (!started) {
    const Graph first = first_graph(points, rule.seed);
    if (first.nodes.count() == 0) return 0;
    gas.load(stream, first);
    budget += Index{rule.max_nodes} * rule.lambda;
    started = true;
  }
  gas.show(stream, points);
  return budget;
}

void follow(Model& model, const Points& frame, Search search) {
  const Rule& rule = model.rule;
  const std::vector<int> old_slots = model.graph.slots;
  if (model.ids.empty()) {
    model.ids.resize(old_slots.size());
    std::iota(model.ids.begin(), model.ids.end(), 0);
    model.next_id = std::ssize(old_slots);
  }
  const std::unique_ptr<cpu::Gas> gas = cpu::make_gas(rule, search, 1);
  gas->load(0, model.graph);
  gas->show(0, frame);
  if (model.graph.signals == 0) gas->step(std::array{Index{rule.max_nodes} * rule.lambda});
  for (int repeat = 0; repeat <= most_repeats; ++repeat) {
    gas->step(std::array{tracking_signals * rule.max_nodes});
    model.graph = gas->graph(0);
    if (share_of_stray_nodes(model.graph.nodes, frame) <= tolerated_share) break;
  }
  std::vector<Index> ids;
  for (const int slot : model.graph.slots) {
    const Index old_node = std::ranges::lower_bound(old_slots, slot) - old_slots.begin();
    ids.push_back(gas->refilled_slots(0)[slot] ? model.next_id++ : model.ids[old_node]);
  }
  model.ids = std::move(ids);
}

double share_on_pixels(const Model& model, const Cloud& pixels) {
  const Matrix<double> nodes = model.normalisation.restore(model.graph.nodes.values);
  if (nodes.empty() || nodes.columns() != 2) return 0;
  const auto pixel = [&](Index i) { return std::pair(pixels.points(i, 1), pixels.points(i, 0)); };
  Index inside = 0;
  for (Index node = 0; node < nodes.rows(); ++node) {
    const std::pair wanted(std::round(nodes(node, 1)), std::round(nodes(node, 0)));
    Index low = 0;
    for (Index high = pixels.points.rows(); high - low > 1;) {
      const Index middle = (low + high) / 2;
      (pixel(middle) <= wanted ? low : high) = middle;
    }
    inside += Index(pixel(low) == wanted);
  }
  return double(inside) / double(nodes.rows());
}

void track(std::span<Stream* const> streams, std::span<const OpenBackend> devices, const Rule& rule,
           Search search, Index signals) {
  std::vector<std::future<void>> host_threads;
  const std::size_t count = std::min(devices.size() * host_threads_per_device, streams.size());
  for (std::size_t host_thread = 0; host_thread < count; ++host_thread) {
    std::vector<Lane> lanes;
    for (std::size_t i = host_thread; i < streams.size(); i += count) lanes.push_back({streams[i]});
    host_threads.push_back(std::async(std::launch::async, feed,
                                      devices[host_thread % devices.size()], std::move(lanes), rule,
                                      search, signals));
  }
  for (std::future<void>& host_thread : host_threads) host_thread.get();
}

}  // namespace texelnet::gng
