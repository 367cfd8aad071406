#include "gng/slots.h"

#include "core/processor.h"

namespace texelnet::gng {

Slots::Slots(const Graph& graph, int max_nodes, int least_width)
    : dimensions(graph.nodes.dimensions),
      counts{graph.signals, graph.nodes.count(), graph.slots.back() + 1},
      degrees(std::max(max_nodes, counts.used)) {
  for (const Edge& edge : graph.edges) {
    ++degrees[graph.slots[edge.a]];
    ++degrees[graph.slots[edge.b]];
  }
  width = std::max(least_width, std::ranges::max(degrees) + 1);
  require_memory(8.0 * capacity() * (width + stride_of(dimensions)), "the graph");
  cells.resize(Index{capacity()} * stride_of(dimensions));
  errors = utilities = std::vector<float>(capacity());
  wins.resize(capacity());
  links.resize(Index{capacity()} * width);

  const SlotView slots = view();
  std::ranges::fill(degrees, 0);
  for (int slot = 0; slot < capacity(); ++slot) slots.position(slot)[0] = nowhere;
  for (int node = 0; node < counts.live; ++node) {
    const int slot = graph.slots[node];
    std::ranges::copy(graph.nodes.values.row(node), slots.position(slot));
    errors[slot] = graph.errors[node];
    utilities[slot] = graph.utilities[node];
  }
  for (const Edge& edge : graph.edges) {
    const int a = graph.slots[edge.a];
    const int b = graph.slots[edge.b];
    slots.links_of(a)[degrees[a]++] = {b, unsigned(-edge.age)};
    slots.links_of(b)[degrees[b]++] = {a, unsigned(-edge.age)};
  }
}

SlotView Slots::view() {
  return {cells.data(), errors.data(), utilities.data(), wins.data(), degrees.data(),
          links.data(), &counts,       dimensions,       width};
}

Graph Slots::graph() {
  const SlotView slots = view();
  Graph made;
  made.nodes = {{counts.live, stride_of(dimensions)}, dimensions};
  made.signals = counts.signals;
  std::vector<int> numbers(counts.used);
  for (int slot = 0; slot < counts.used; ++slot) {
    if (degrees[slot] == 0) continue;
    numbers[slot] = int(made.slots.size());
    std::copy_n(slots.position(slot), dimensions, &made.nodes.values(numbers[slot], 0));
    made.slots.push_back(slot);
    made.errors.push_back(errors[slot]);
    made.utilities.push_back(utilities[slot]);
  }
  for (const int slot : made.slots) {
    const Index first = std::ssize(made.edges);
    for (const Link link : std::span(slots.links_of(slot), degrees[slot])) {
      if (link.node > slot)
        made.edges.push_back({numbers[slot], numbers[link.node], slots.age(slot, link)});
    }
    std::sort(made.edges.begin() + first, made.edges.end());
  }
  return made;
}

}  // namespace texelnet::gng
