#include <optional>
#include <utility>

#include "gng/cpu_parts.h"
#include "gng/drawn.h"
#include "gng/slots.h"

namespace texelnet::gng::cpu {
namespace {

constexpr int first_width = 16;

/// Finds the greatest error and the lowest free slot without looking at every node.
class NodeHeaps {
 public:
  explicit NodeHeaps(const SlotView& slots, int capacity)
      : slots_(slots), capacity_(capacity), greatest_(divide_up(capacity, group), no_key) {}

  void changed(int node) { greatest_[node / group] = no_key; }

  void rose(int node) {
    greatest_[node / group] = std::max(greatest_[node / group], slots_.error_key(node));
  }

  void freed(int node) {
    changed(node);
    first_free_ = std::min(first_free_, node);
  }

  int worst() {
    Key most = 0;
    for (int first = 0; first < slots_.counts->used; first += group) {
      Key& kept = greatest_[first / group];
      if (kept == no_key) {
        kept = 0;
        for (int node = first; node < std::min(first + group, capacity_); ++node) {
          if (slots_.degrees[node] > 0) kept = std::max(kept, slots_.error_key(node));
        }
      }
      most = std::max(most, kept);
    }
    return ~node_of(most);
  }

  int idlest() const {
    Key least = no_key;
    for (int node = 0; node < slots_.counts->used; ++node) {
      if (slots_.degrees[node] > 0) least = std::min(least, make_key(slots_.utilities[node], node));
    }
    return node_of(least);
  }

  int free_slot() {
    while (slots_.degrees[first_free_] > 0) ++first_free_;
    return first_free_;
  }

 private:
  static constexpr int group = 128;

  SlotView slots_;
  int capacity_, first_free_ = 0;
  std::vector<Key> greatest_;  ///< of each group of slots; `no_key` if it must be found again
};

/// One stretch of signals with one finder.
template <class Finder>
class SignalLoop {
 public:
  SignalLoop(const Rule& rule, Slots& slots, Finder& finder, std::vector<bool>& refilled)
      : rule_(rule),
        slots_(slots.view()),
        finder_(finder),
        refilled_(refilled),
        ledger_(slots_, slots.capacity()) {}

  /// Stops early, and returns false, if a node has no room for another link.
  bool run(const Points& points, Index end) {
    const Decay decay(rule_.beta);
    const auto signal = [&](Index number) {
      return &points.values(rule_.point(number, points.count()), 0);
    };
    Index& now = slots_.counts->signals;
    end = std::min(end, round_up(now + 1, decay.period));
    for (const float* next = signal(now); now < end && !finder_.is_worn();) {
      const float* point = std::exchange(next, signal(now + 1));
      __builtin_prefetch(next);
      const float gain = decay.gain(now);
      const Winners winners = finder_.nearest(point);
      if (!slots_.has_room(winners)) return false;
      slots_.adapt(rule_, point, winners, gain, *this);
      ledger_.rose(node_of(winners.first));
      if (++now % rule_.lambda == 0) grow();
      if (now == end && now % decay.period == 0) shrink(decay.shrink);
    }
    return true;
  }

  void moved(int node) { finder_.moved(node); }
  void added(int node, int near) {
    finder_.added(node, near);
    refilled_[node] = true;
  }
  void removed(int node) {
    finder_.removed(node);
    ledger_.freed(node);
  }

 private:
  void grow() {
    const auto is_full = [&] { return slots_.counts->live >= rule_.max_nodes; };
    if (is_full() && rule_.utility_ratio > 0)
      slots_.retire(rule_, ledger_.worst(), ledger_.idlest(), *this);
    if (is_full()) return;
    const int fresh = ledger_.free_slot();
    slots_.insert(rule_, ledger_.worst(), fresh, *this);
    for (const int node : {fresh, slots_.links_of(fresh)[0].node, slots_.links_of(fresh)[1].node}) {
      ledger_.changed(node);
    }
  }

  void shrink(float factor) const {
    for (int node = 0; node < slots_.counts->used; ++node) {
      slots_.errors[node] *= factor;
      slots_.utilities[node] *= factor;
    }
  }

  const Rule& rule_;
  SlotView slots_;
  Finder& finder_;
  std::vector<bool>& refilled_;
  NodeHeaps ledger_;
};

/// Each stream belongs to one thread.
class CpuGas final : public Gas {
 public:
  CpuGas(const Rule& rule, Search search, Index streams)
      : rule_(rule), search_(search), streams_(streams) {}

  void load(Index stream, const Graph& graph) override {
    streams_[stream].slots.emplace(graph, rule_.max_nodes, first_width);
    streams_[stream].refilled.assign(streams_[stream].slots->capacity(), false);
    streams_[stream].tree.reset();
  }
  void show(Index stream, const Points& points) override {
    streams_[stream].points = &points;
    streams_[stream].tree.reset();
  }
  Graph graph(Index stream) override { return streams_[stream].slots->graph(); }

  const std::vector<bool>& refilled_slots(Index stream) const override {
    return streams_[stream].refilled;
  }

  int count_nodes(Index stream) override { return streams_[stream].slots->counts.live; }

  void step(std::span<const Index> signals) override {
#pragma omp parallel for schedule(dynamic) if (signals.size() > 1)
    for (Index i = 0; i < std::ssize(signals); ++i) {
      if (signals[i] > 0) learn(streams_[i], signals[i]);
    }
  }

  void publish(Target& target) override {
    Matrix<float> rows(std::ssize(streams_) * rule_.max_nodes, drawn::columns);
    for (Index i = 0; i < std::ssize(streams_); ++i) {
      if (!streams_[i].slots) continue;
      const SlotView slots = streams_[i].slots->view();
      for (int slot = 0; slot < slots.counts->used && slot < rule_.max_nodes; ++slot) {
        drawn::write_row(slots, slot, &rows(i * rule_.max_nodes + slot, 0));
      }
    }
    target.from_host(rows);
  }

 private:
  struct Stream {
    std::optional<Slots> slots;
    std::vector<bool> refilled;
    const Points* points = nullptr;
    std::optional<BoxTree> tree;
    Index tree_ends = 0;  ///< the signal by which its boxes have grown too wide
  };

  void learn(Stream& stream, Index signals) const {
    Slots& slots = *stream.slots;
    for (const Index end = slots.counts.signals + signals; slots.counts.signals < end;) {
      if (search_ == Search::indexed && slots.dimensions <= 3 ? run_tree(stream, end)
                                                              : run_scan(stream, end)) {
        continue;
      }
      slots = Slots(slots.graph(), rule_.max_nodes, 2 * slots.width);
      stream.tree.reset();
    }
  }

  bool run_scan(Stream& stream, Index end) const {
    Slots& slots = *stream.slots;
    Scan scan(slots.cells.data(), slots.capacity(), slots.dimensions);
    return SignalLoop(rule_, slots, scan, stream.refilled).run(*stream.points, end);
  }

  bool run_tree(Stream& stream, Index end) const {
    Slots& slots = *stream.slots;
    if (!stream.tree || stream.tree->is_worn() || slots.counts.signals >= stream.tree_ends) {
      stream.tree.emplace(slots.cells.data(), slots.capacity());
      stream.tree_ends = slots.counts.signals + 1000 + Index{100} * slots.counts.live;
    }
    return SignalLoop(rule_, slots, *stream.tree, stream.refilled)
        .run(*stream.points, std::min(end, stream.tree_ends));
  }

  Rule rule_;
  Search search_;
  std::vector<Stream> streams_;
};

}  // namespace

std::unique_ptr<Gas> make_gas(const Rule& rule, Search search, Index streams) {
  return std::make_unique<CpuGas>(rule, search, streams);
}

}  // namespace texelnet::gng::cpu
