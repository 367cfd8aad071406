#pragma once

#include "gng/rule.h"

/// The steps of the algorithm, written once for the host and for CUDA. A `Finder` is whatever finds
/// the winners; it is told when a node is `moved`, `added` near another, or `removed`.
namespace texelnet::gng {

/// One end's record of an edge. Its age is the wins of both ends less the stamp, so a winner ages
/// all its edges by counting its own win.
struct Link {
  int node;
  unsigned stamp;
};

struct Counts {
  Index signals = 0;
  int live = 0;
  int used = 0;  ///< no slot from here on has held a node
};

/// Where a free slot lies, so that a search of all slots passes it over.
constexpr float nowhere = 1e12F;

/// A graph in arrays by slot. A slot with no links is free.
struct SlotView {
  float* cells;
  float *errors, *utilities;
  unsigned* wins;
  int* degrees;
  Link* links;
  Counts* counts;
  int dimensions;
  int width;  ///< links that a node has room for; the owner widens it before it runs out

  TEXELNET_PORTABLE float* position(int node) const {
    return cells + Index(node) * stride_of(dimensions);
  }
  TEXELNET_PORTABLE Link* links_of(int node) const { return links + Index(node) * width; }
  TEXELNET_PORTABLE int age(int node, Link link) const {
    return int(wins[node] + wins[link.node] - link.stamp);
  }

  TEXELNET_PORTABLE bool has_room(Winners winners) const {
    return degrees[node_of(winners.first)] < width && degrees[node_of(winners.second)] < width;
  }

  /// Steps 2 to 5 for one signal.
  template <class Finder>
  TEXELNET_PORTABLE void adapt(const Rule& rule, const float* signal, Winners winners, float gain,
                               Finder& finder) const {
    const int first = node_of(winners.first);
    const int second = node_of(winners.second);
    ++wins[first];
    errors[first] += gain * value_of(winners.first);
    utilities[first] += gain * (value_of(winners.second) - value_of(winners.first));
    move(first, signal, rule.winner_rate, finder);
    bool expired = false;
    for (int i = 0; i < degrees[first]; ++i) {
      const Link link = links_of(first)[i];
      move(link.node, signal, rule.neighbour_rate, finder);
      expired |= age(first, link) > rule.max_age;
    }
    join(first, second);
    for (int i = degrees[first] - 1; i >= 0 && expired; --i) {
      const Link link = links_of(first)[i];
      if (age(first, link) > rule.max_age) cut(first, link.node, finder);
    }
  }

  /// Step 6: a node in slot `fresh`, between `worst` and its worst neighbour.
  template <class Finder>
  TEXELNET_PORTABLE void insert(const Rule& rule, int worst, int fresh, Finder& finder) const {
    Key most = 0;
    for (int i = 0; i < degrees[worst]; ++i) {
      const Key key = error_key(links_of(worst)[i].node);
      most = key > most ? key : most;
    }
    const int other = ~node_of(most);
    for (int i = 0; i < dimensions; ++i) {
      position(fresh)[i] = 0.5F * (position(worst)[i] + position(other)[i]);
    }
    errors[other] *= rule.alpha;
    errors[fresh] = errors[worst] *= rule.alpha;
    utilities[fresh] = 0.5F * (utilities[worst] + utilities[other]);
    forget(worst, other);
    forget(other, worst);
    join(worst, fresh);
    join(other, fresh);
    ++counts->live;
    if (fresh >= counts->used) counts->used = fresh + 1;
    finder.added(fresh, worst);
  }

  /// GNG-U's removal, if it is due and leaves a graph.
  template <class Finder>
  TEXELNET_PORTABLE bool retire(const Rule& rule, int worst, int idlest, Finder& finder) const {
    int left = counts->live - 1;
    for (int i = 0; i < degrees[idlest]; ++i)
      left -= degrees[links_of(idlest)[i].node] == 1 ? 1 : 0;
    if (errors[worst] <= rule.utility_ratio * utilities[idlest] || left < 2) return false;
    while (degrees[idlest] > 0) cut(idlest, links_of(idlest)[0].node, finder);
    return true;
  }

  /// The greatest belongs to the first node of greatest error, which is ~node_of(key).
  TEXELNET_PORTABLE Key error_key(int node) const { return make_key(errors[node], ~node); }

  template <class Finder>
  TEXELNET_PORTABLE void vacate(int node, Finder& finder) const {
    errors[node] = utilities[node] = 0;
    position(node)[0] = nowhere;
    finder.removed(node);
  }

 private:
  template <class Finder>
  TEXELNET_PORTABLE void move(int node, const float* signal, float rate, Finder& finder) const {
    float* cell = position(node);
    for (int i = 0; i < dimensions; ++i) cell[i] = moved(cell[i], signal[i], rate);
    finder.moved(node);
  }

  /// The place of `other` among the links of `node`; their number if it is not there.
  TEXELNET_PORTABLE int find(int node, int other) const {
    int i = 0;
    while (i < degrees[node] && links_of(node)[i].node != other) ++i;
    return i;
  }

  TEXELNET_PORTABLE void join(int a, int b) const {
    const int at_a = find(a, b);
    const int at_b = find(b, a);
    links_of(a)[at_a] = {b, wins[a] + wins[b]};
    links_of(b)[at_b] = {a, wins[a] + wins[b]};
    if (at_a < degrees[a]) return;
    ++degrees[a];
    ++degrees[b];
  }

  TEXELNET_PORTABLE void forget(int node, int other) const {
    const int at = find(node, other);
    links_of(node)[at] = links_of(node)[--degrees[node]];
  }

  template <class Finder>
  TEXELNET_PORTABLE void cut(int a, int b, Finder& finder) const {
    for (int end = 0; end < 2; ++end) {
      const int node = end == 0 ? a : b;
      forget(node, end == 0 ? b : a);
      if (degrees[node] > 0) continue;
      --counts->live;
      vacate(node, finder);
    }
  }
};

}  // namespace texelnet::gng
