#pragma once

#include <memory>

#include "core/processor.h"
#include "core/target.h"
#include "gng/batch.h"

namespace texelnet::gng {

/// How winners are found. Both give the same graph.
enum class Search {
  indexed,    ///< through a tree of boxes, in up to three dimensions
  every_node  ///< the paper's way
};

/// Graphs that learn side by side, signal by signal, each from its own points.
class Gas {
 public:
  virtual ~Gas() = default;

  virtual void load(Index stream, const Graph& graph) = 0;

  /// Signals come from these points from now on. They must live until the next step has ended.
  virtual void show(Index stream, const Points& points) = 0;

  /// Gives each stream its number of signals, and waits. One with none needs no graph.
  virtual void step(std::span<const Index> signals) = 0;

  virtual Graph graph(Index stream) = 0;
  virtual int count_nodes(Index stream) = 0;

  /// Hands a renderer `Rule::max_nodes` rows for each stream, as gng/drawn.h has them.
  virtual void publish(Target& target) = 0;
};

/// What it makes must not outlive it.
class Backend : public Processor {
 public:
  /// If not, a gas with `Search::indexed` measures every node, which takes far longer.
  virtual bool has_index() const { return true; }

  virtual std::unique_ptr<Gas> make_gas(const Rule& rule, Search search, Index streams) = 0;

  /// The points must lie in the cube from -1 to 1.
  virtual std::unique_ptr<BatchEngine> make_batch(const Points& points, const Points& nodes,
                                                  int max_nodes) = 0;

  /// The key of each point's nearest node.
  virtual std::vector<Key> nearest(const Points& points, const Points& nodes) = 0;
};

}  // namespace texelnet::gng
